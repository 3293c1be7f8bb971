#include "hopsize/device.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "api/gpus.hpp"
#include "base/scratch.hpp"
#include "base/shared_work.hpp"
#include "cpu/cpu_engine.hpp"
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

std::shared_ptr<Engine> named_gpu(std::string_view name) {
  const auto [backend, index] = parse_gpu_name(name);
  return detail::shared_gpu(backend, index);
}

}  // namespace

Device::Device() : engine_(shared_cpu()) {}

Device::Device(std::string_view name) : engine_(name == "cpu" ? shared_cpu() : named_gpu(name)) {}

Device::Device(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {
  detail::require(engine_ != nullptr, "a device's engine must not be null");
}

std::string Device::name() const { return engine_->name(); }

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all = detail::list_gpus();
  all.insert(all.begin(), {.name = "cpu",
                           .usable = true,
                           .description = "this processor, with " + cpu::simd_targets().front()});
  return all;
}

void shutdown() {
  detail::join_pool();
  detail::Arena::free_those_of_threads();
}

}  // namespace hopsize
