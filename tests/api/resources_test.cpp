// Memory, kernels, threads and processes.

#include <filesystem>
#include <functional>
#include <thread>

#include "gpu/gpu_engine.hpp"
#include "support/backends.hpp"
#include "support/child.hpp"
#include "support/compare.hpp"
#include "support/heap_meter.hpp"
#include "support/metered_driver.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

/// Makes a plan and arrays for a clip of this many samples, and returns the call that runs it.
using Workload = std::function<std::function<void()>(const Device&, std::int64_t samples)>;

constexpr RunOptions kOneThread = {.threads = 1};

Buffer zeros(const Device& device, DataType type, const Shape& shape) {
  Buffer buffer(device, type, shape);
  buffer.upload(std::vector<std::byte>(element_count(shape) * size_of(type)));
  return buffer;
}

template <class Plan>
std::function<void()> call_of(const Plan& plan, const Buffer& in, const Buffer& out) {
  return [=] {
    if constexpr (std::same_as<Plan, Analysis>) {
      plan.run(in.view(), out.view(), {}, kOneThread);
    } else {
      plan.run(in.view(), out.view(), kOneThread);
    }
  };
}

Workload features(const char* name, DataType type) {
  return [=](const Device& device, std::int64_t samples) {
    const Analysis plan(preset(name), device);
    return call_of(plan, zeros(device, DataType::float32, {1, 1, samples}),
                   Buffer(device, type, plan.output_shape(1, samples)));
  };
}

std::function<void()> welch(const Device& device, std::int64_t samples) {
  return call_of(Welch({}, device), zeros(device, DataType::float32, {1, 1, samples}),
                 Buffer(device, DataType::float32, {1, 1, 129}));
}

std::function<void()> inverse(const Device& device, std::int64_t samples) {
  return call_of(Synthesis({.n_fft = 512, .hop_length = 320}, device),
                 zeros(device, DataType::complex64, {1, samples / 320, 257}),
                 Buffer(device, DataType::float32, {1, 1, samples}));
}

class ResourcesTest : public BackendTest {
 protected:
  /// This back end, counting into `use_`, with pieces small enough for a test to outgrow.
  Device metered_device() {
    if (!on_gpu()) {
      return device();
    }
    gpu::Limits small = limits();
    small.max_binding_bytes = 512 << 10;
    return Device(gpu::make_engine(metered(driver(), use_), small));
  }

  std::int64_t scratch_bytes(const Workload& workload, std::int64_t samples) {
    const std::function<void()> call = workload(metered_device(), samples);
    use_ = {};
    if (on_gpu()) {
      call();
      return use_.scratch_bytes + use_.allocated_bytes;
    }
    // A new thread has kept no memory from earlier calls.
    const HeapMeter heap;
    std::thread(call).join();
    return heap.peak();
  }

  [[nodiscard]] const DriverUse& use() const { return use_; }

 private:
  DriverUse use_;
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(ResourcesTest);

TEST_P(ResourcesTest, ScratchDoesNotGrowWithLength) {
  const std::vector<std::pair<const char*, Workload>> workloads = {
      {"whisper", features("whisper-80", DataType::float16)},
      {"nemo", features("nemo-80", DataType::float32)},
      {"welch", welch},
      {"inverse", inverse}};
  // Long enough to fill the bounded memory that each engine allows itself.
  const std::int64_t samples = on_gpu() ? 625'000 : 5'000'000;
  for (const auto& [name, workload] : workloads) {
    const std::int64_t for_short = scratch_bytes(workload, samples);
    EXPECT_LE(scratch_bytes(workload, 2 * samples), for_short + samples / 80) << name;
  }
}

TEST_P(ResourcesTest, NewLengthsCostNoCompileAndNoMemory) {
  const Device device = metered_device();
  const Analysis plan(preset("whisper-80"), device);
  const int count = thorough() ? 10000 : 300;
  std::vector<float> signal(160 + count);
  std::vector<float> result(element_count(plan.output_shape(1, std::ssize(signal))));
  const auto run_length = [&](std::int64_t samples) {
    plan.run(view(std::span(signal).first(samples)),
             {.data = result.data(), .shape = plan.output_shape(1, samples)}, {}, kOneThread);
  };
  run_length(std::ssize(signal));
  const DriverUse first = use();
  const HeapMeter heap;
  for (int extra = 0; extra < count; ++extra) {
    run_length(160 + extra);
  }
  EXPECT_EQ(use().kernels.size(), first.kernels.size());
  EXPECT_EQ(use().allocated_bytes, first.allocated_bytes);
  // A GPU's driver uses this heap for purposes of its own.
  EXPECT_TRUE(on_gpu() || heap.allocations() == 0) << heap.allocations() << " allocations";
}

TEST_P(ResourcesTest, AForkedChildRunsOnTheCpuAndIsRefusedByAGpu) {
  HOPSIZE_NEEDS_FORK();
  const Analysis plan(preset("whisper-80"), device());
  const Array clips = speech_clips(4, 100000);
  const Array in_parent = run(plan, clips);
  EXPECT_TRUE(holds_in_a_child([&] {
    try {
      return same_bits(run(plan, clips), in_parent) && !on_gpu();
    } catch (const DeviceError& error) {
      return on_gpu() && std::string_view(error.what()).find("fork") != std::string_view::npos;
    }
  }));
  EXPECT_TRUE(same_bits(run(plan, clips), in_parent));
}

// A child starts with one thread, whatever this process has started.
TEST(CpuThreads, AShortClipRunsOnTheCallingThread) {
  HOPSIZE_NEEDS_FORK();
  const auto thread_count = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  EXPECT_TRUE(holds_in_a_child([&] {
    const auto before = thread_count();
    const std::vector<float> signal(480);
    std::vector<float> result(80 * 3);
    Analysis(preset("whisper-80")).run(view(signal), view(result, {1, 80, 3}), {}, {.threads = 64});
    return thread_count() == before;
  }));
}

}  // namespace
}  // namespace hopsize::test
