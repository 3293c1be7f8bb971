#include "support/backends.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <string_view>

#include "cpu/cpu_engine.hpp"
#include "gpu/gpu_engine.hpp"

namespace hopsize::test {
namespace {

constexpr std::string_view kCpuPrefix = "cpu_";
constexpr std::array kGpuBackends = {"cuda", "opencl", "vulkan", "webgpu"};

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

bool is_required(const std::string& backend) {
  return ("," + environment("HOPSIZE_REQUIRE") + ",").find("," + backend + ",") !=
         std::string::npos;
}

gpu::Limits tightened(gpu::Limits limits) {
  limits.max_threads = std::min(limits.max_threads, 128);
  limits.max_shared_bytes = 16 << 10;
  limits.max_groups = 61;
  limits.max_binding_bytes = 4 << 20;
  limits.binding_alignment = std::max(limits.binding_alignment, 256);
  limits.wide_access = false;
  limits.narrow_stores = false;
  limits.nvidia_architecture = 0;
  return limits;
}

/// As near to an H100's as the device allows.
gpu::Limits like_hopper(gpu::Limits limits) {
  limits.nvidia_architecture = 90;
  limits.bounds_registers = true;
  limits.quick_launches = true;
  limits.short_code = false;
  return limits;
}

gpu::Limits limits_of(const std::string& backend, const gpu::Limits& own) {
  return backend == "tight" ? tightened(own) : backend == "hopper" ? like_hopper(own) : own;
}

struct Backend {
  std::optional<Device> device = {};
  std::shared_ptr<gpu::Driver> driver = {};
  std::string why_absent = {};
};

const Backend& backend(const std::string& name);

Backend open_backend(const std::string& name) {
  if (name.starts_with(kCpuPrefix)) {
    return {.device = Device(cpu::make_engine(name.substr(kCpuPrefix.size())))};
  }
  if (name == "tight" || name == "hopper") {
    const std::string chosen = environment("HOPSIZE_TEST_GPU");
    for (const char* candidate : kGpuBackends) {
      if (!chosen.empty() && chosen != candidate) {
        continue;
      }
      if (const auto& driver = backend(candidate).driver) {
        return {Device(gpu::make_engine(driver, limits_of(name, driver->limits()))), driver};
      }
    }
    return {.why_absent = "no GPU back end is usable"};
  }
  try {
    return {Device(name), gpu::open_driver(name, 0)};
  } catch (const DeviceError& error) {
    return {.why_absent = error.what()};
  }
}

const Backend& backend(const std::string& name) {
  static std::map<std::string, Backend> opened;
  if (!opened.contains(name)) {
    opened.emplace(name, open_backend(name));
  }
  return opened.at(name);
}

}  // namespace

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const std::string& target : cpu::simd_targets()) {
    names.push_back(std::string(kCpuPrefix).append(target));
  }
  names.insert(names.end(), kGpuBackends.begin(), kGpuBackends.end());
  names.emplace_back("tight");
  return names;
}

bool flag(const char* variable) {
  const std::string value = environment(variable);
  return !value.empty() && value != "0";
}

DataType real_type(DataType input) {
  const bool is_double = input == DataType::float64 || input == DataType::complex128;
  return is_double ? DataType::float64 : DataType::float32;
}

DataType complex_type(DataType input) {
  return real_type(input) == DataType::float64 ? DataType::complex128 : DataType::complex64;
}

void BackendTest::SetUp() {
  const Backend& found = backend(GetParam());
  if (!found.device) {
    ASSERT_FALSE(is_required(GetParam())) << "HOPSIZE_REQUIRE names it, but " << found.why_absent;
    GTEST_SKIP() << found.why_absent;
  }
  device_ = found.device;
  driver_ = found.driver;
}

gpu::Limits BackendTest::limits() const { return limits_of(GetParam(), driver_->limits()); }

Array BackendTest::run(const Analysis& plan, const Array& signal, const Call& call) const {
  const Staged in(device(), call.in_type, signal, call.in);
  const Staged out(device(), call.out_type.value_or(real_type(call.in_type)),
                   plan.output_shape(signal.shape[1], signal.shape[2], call.pad_to), call.out);
  plan.run(in.view(), out.view(), {call.lengths, call.pad_to}, {.threads = call.threads});
  return out.read();
}

Array BackendTest::run(const Synthesis& plan, const Array& spectra,
                       std::optional<std::int64_t> length, const Call& call) const {
  const Staged in(device(), complex_type(call.in_type), spectra, call.in);
  const Shape shape = {1, spectra.shape[0], length.value_or(plan.samples(spectra.shape[1]))};
  const Staged out(device(), real_type(call.in_type), shape, call.out);
  plan.run(in.view(), out.view(), {.threads = call.threads});
  return out.read();
}

Array BackendTest::run(const Welch& plan, const Array& input, const Call& call) const {
  const Staged in(device(), call.in_type, input, call.in);
  const bool is_spectra = call.in_type == complex_type(call.in_type);
  const Shape shape = {1, input.shape[is_spectra ? 0 : 1], std::ssize(plan.frequencies())};
  const Staged out(device(), real_type(call.in_type), shape, call.out);
  plan.run(in.view(), out.view(), {.threads = call.threads});
  return out.read();
}

Array BackendTest::run(const Col2Im& plan, const Array& columns, std::int64_t channels,
                       const Call& call) const {
  const Staged in(device(), call.in_type, columns, call.in);
  const Shape shape = {columns.shape[0], channels, plan.samples(columns.shape[1])};
  const Staged out(device(), call.in_type, shape, call.out);
  plan.run(in.view(), out.view(), {.threads = call.threads});
  return out.read();
}

Array BackendTest::analyze(const AnalysisOptions& options, const Array& signal, Call call) const {
  if (options.spectrum == Spectrum::complex) {
    call.out_type = complex_type(call.in_type);
  }
  return run(Analysis(options, device()), signal, call);
}

}  // namespace hopsize::test
