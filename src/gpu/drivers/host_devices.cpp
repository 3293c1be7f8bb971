#include "gpu/drivers/backends.hpp"
#include "gpu/gpu_engine.hpp"
#include "hopsize/opencl.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize {
namespace {

Device device_of(const std::shared_ptr<gpu::Driver>& driver) {
  return Device(gpu::make_engine(driver, driver->limits()));
}

}  // namespace

Device opencl_device(_cl_command_queue* queue) { return device_of(gpu::adopt_opencl(queue)); }

Device vulkan_device(const VulkanHost& host) { return device_of(gpu::adopt_vulkan(host)); }

}  // namespace hopsize
