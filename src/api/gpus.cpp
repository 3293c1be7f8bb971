#include "api/gpus.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "gpu/drivers/backends.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/tuning/saved_shapes.hpp"
#include "hopsize/opencl.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize {
namespace {

Device device_of(const std::shared_ptr<gpu::Driver>& driver) {
  return Device(gpu::make_engine(driver, driver->limits()));
}

}  // namespace

std::shared_ptr<detail::Engine> detail::shared_gpu(const std::string& backend, int index) {
  static std::mutex mutex;
  // Never destroyed: plans in other static objects or threads may outlive main.
  static auto& engines = *new std::map<std::pair<std::string, int>, std::shared_ptr<Engine>>();
  const std::lock_guard lock(mutex);
  std::shared_ptr<Engine>& engine = engines[{backend, index}];
  if (!engine) {
    const std::shared_ptr<gpu::Driver> driver = gpu::open_driver(backend, index);
    const gpu::Limits& limits = driver->limits();
    engine = gpu::make_engine(driver, limits, gpu::saved_shape_chooser(backend, index, limits));
  }
  return engine;
}

std::vector<DeviceInfo> detail::list_gpus() { return gpu::list_devices(); }

Device opencl_device(_cl_command_queue* queue) { return device_of(gpu::adopt_opencl(queue)); }

Device vulkan_device(const VulkanHost& host) { return device_of(gpu::adopt_vulkan(host)); }

}  // namespace hopsize
