#include "api/gpus.hpp"
#include "hopsize/opencl.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize {
namespace {

constexpr const char* kLeftOut = "this build of hopsize leaves the back end out";

}  // namespace

std::shared_ptr<detail::Engine> detail::shared_gpu(const std::string& backend, int index) {
  throw DeviceError("cannot use " + backend + ":" + std::to_string(index) + ": " + kLeftOut);
}

std::vector<DeviceInfo> detail::list_gpus() {
  std::vector<DeviceInfo> all;
  for (const char* backend : {"cuda", "opencl", "vulkan", "webgpu"}) {
    all.push_back({backend, false, kLeftOut});
  }
  return all;
}

Device opencl_device(_cl_command_queue* /*queue*/) { return Device("opencl"); }

Device vulkan_device(const VulkanHost& /*host*/) { return Device("vulkan"); }

}  // namespace hopsize
