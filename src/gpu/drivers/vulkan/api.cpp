#include "gpu/drivers/vulkan/api.hpp"

#include "base/message.hpp"

namespace hopsize::gpu::vulkan {
namespace {

const char* reason(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "out of memory";
    case VK_ERROR_DEVICE_LOST:
      return "the device is lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return "no Vulkan driver is installed";
    case VK_ERROR_INITIALIZATION_FAILED:
      return "no driver could start";
    default:
      return "error";
  }
}

}  // namespace

void check(VkResult result, const char* action) {
  if (result < VK_SUCCESS) {
    throw DeviceError(
        detail::message("Vulkan could not ", action, ": ", reason(result), " (", result, ")"));
  }
}

}  // namespace hopsize::gpu::vulkan
