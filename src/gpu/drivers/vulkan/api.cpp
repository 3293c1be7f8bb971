#include "gpu/drivers/vulkan/api.hpp"

#include "base/message.hpp"
#include "base/system.hpp"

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

std::vector<std::filesystem::path> loader_files() {
  if constexpr (detail::kSystem == detail::System::macos) {
    // dyld searches neither the Vulkan SDK's folder nor Homebrew's. MoltenVK needs no loader.
    return {"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
            "/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib",
            "/opt/homebrew/lib/libMoltenVK.dylib"};
  }
  return {detail::kSystem == detail::System::windows ? "vulkan-1.dll" : "libvulkan.so.1"};
}

void check(VkResult result, const char* action) {
  if (result < VK_SUCCESS) {
    throw DeviceError(
        detail::message("Vulkan could not ", action, ": ", reason(result), " (", result, ")"));
  }
}

}  // namespace hopsize::gpu::vulkan
