#include "hopsize/device.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>
#include <utility>

#include "cpu/cpu_engine.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/tuning/saved_shapes.hpp"
#include "plan/names.hpp"

namespace hopsize {
namespace {

using detail::Engine;

constexpr auto kGpuBackends = detail::name_list("cuda", "vulkan", "opencl", "webgpu");

/// A back end and a device's index in it.
using GpuName = std::pair<std::string, int>;

GpuName parse_gpu_name(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string_view backend = name.substr(0, colon);
  const std::string_view digits = colon == std::string_view::npos ? "0" : name.substr(colon + 1);
  const char* const digits_end = digits.data() + digits.size();
  int index = -1;
  const bool is_index = std::from_chars(digits.data(), digits_end, index).ptr == digits_end;
  detail::require(
      is_index && index >= 0 && std::ranges::find(kGpuBackends, backend) != kGpuBackends.end(),
      "device=\"", name, "\" must be one of: cpu, cuda[:N], vulkan[:N], opencl[:N], webgpu[:N]");
  return {std::string(backend), index};
}

// Engines are never destroyed: plans in other static objects or threads may outlive main.
const std::shared_ptr<Engine>& shared_cpu() {
  static const auto& engine = *new std::shared_ptr<Engine>(cpu::make_engine());
  return engine;
}

std::shared_ptr<Engine> shared_gpu(const GpuName& name) {
  static std::mutex mutex;
  static auto& engines = *new std::map<GpuName, std::shared_ptr<Engine>>();
  const std::lock_guard lock(mutex);
  auto found = engines.find(name);
  if (found == engines.end()) {
    const std::shared_ptr<gpu::Driver> driver = gpu::open_driver(name.first, name.second);
    const gpu::Limits& limits = driver->limits();
    const gpu::ShapeChooser shapes = gpu::saved_shape_chooser(name.first, name.second, limits);
    found = engines.emplace(name, gpu::make_engine(driver, limits, shapes)).first;
  }
  return found->second;
}

}  // namespace

Device::Device() : engine_(shared_cpu()) {}

Device::Device(std::string_view name)
    : engine_(name == "cpu" ? shared_cpu() : shared_gpu(parse_gpu_name(name))) {}

Device::Device(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {
  detail::require(engine_ != nullptr, "a device's engine must not be null");
}

std::string Device::name() const { return engine_->name(); }

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all = gpu::list_devices();
  all.insert(all.begin(), {.name = "cpu",
                           .usable = true,
                           .description = "this processor, with " + cpu::simd_targets().front()});
  return all;
}

}  // namespace hopsize
