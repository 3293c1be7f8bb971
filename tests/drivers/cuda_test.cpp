#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <thread>

#include "drivers/harness.hpp"
#include "drivers/kernels.hpp"
#include "gpu/drivers/cuda/api.hpp"
#include "gpu/drivers/cuda/nvrtc.hpp"
#include "gpu/print/print.hpp"

#if __has_include(<cuda.h>)
#include <cuda.h>
#endif

namespace hopsize::gpu::test {
namespace {

using cuda::Handle;

#ifdef CUDA_VERSION
// Our own declarations against the toolkit's.
static_assert(cuda::kInvalidValue == CUDA_ERROR_INVALID_VALUE);
static_assert(cuda::kNotInitialized == CUDA_ERROR_NOT_INITIALIZED);
static_assert(cuda::kMaxThreadsPerBlock == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(cuda::kMaxGridWidth == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
static_assert(cuda::kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(cuda::kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(cuda::kMaxSharedBytesOptIn == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
static_assert(cuda::kUsesHostPageTables ==
              CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);
static_assert(cuda::kMemoryPoolsSupported == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
static_assert(cuda::kFunctionMaxThreads == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(cuda::kFunctionMaxDynamicSharedBytes ==
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(cuda::kPointerMemoryType == CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
static_assert(cuda::kPoolReleaseThreshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
static_assert(cuda::kCaptureModeRelaxed == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert(cuda::kMemoryTypeDevice == CU_MEMORYTYPE_DEVICE);
static_assert(cuda::kStreamNonBlocking == CU_STREAM_NON_BLOCKING);
static_assert(cuda::kEventWithoutTiming == CU_EVENT_DISABLE_TIMING);
static_assert(cuda::PoolProperties().allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(cuda::PoolProperties().location_type == CU_MEM_LOCATION_TYPE_DEVICE);
static_assert(sizeof(cuda::PoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(cuda::PoolProperties, device) == offsetof(CUmemPoolProps, location.id));
static_assert(sizeof(cuda::Copy2D) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(cuda::Copy2D, source.memory_type) == offsetof(CUDA_MEMCPY2D, srcMemoryType));
static_assert(offsetof(cuda::Copy2D, target.device) == offsetof(CUDA_MEMCPY2D, dstDevice));
static_assert(offsetof(cuda::Copy2D, target.pitch) == offsetof(CUDA_MEMCPY2D, dstPitch));
static_assert(offsetof(cuda::Copy2D, height) == offsetof(CUDA_MEMCPY2D, Height));
#endif

class CudaCompiler : public testing::Test {
 protected:
  void SetUp() override {
    try {
      const Nvrtc found(90);
    } catch (const DeviceError& error) {
      report_absent("nvrtc", error.what());
    }
  }
};

TEST_F(CudaCompiler, CompilesEveryOperationWithoutACard) {
  for (const ir::Kernel& kernel :
       all_kernels({.max_threads = 1024, .max_shared_bytes = 227 << 10})) {
    const std::vector<std::byte> cubin = Nvrtc(90).compile(print(kernel, Language::cuda));
    const std::string_view text(reinterpret_cast<const char*>(cubin.data()), cubin.size());
    EXPECT_TRUE(text.starts_with("\177ELF"));
    EXPECT_NE(text.find(".text." + entry_point(kernel, Language::cuda)), std::string::npos);
  }
}

TEST_F(CudaCompiler, ReportsItsLog) {
  EXPECT_THAT([] { return Nvrtc(90).compile("__global__ void f() { nonsense(); }"); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("nonsense")));
}

TEST_F(CudaCompiler, KeysDifferByArchitecture) {
  EXPECT_NE(Nvrtc(90).identity(), Nvrtc(80).identity());
}

/// Plays a host program with a context and a stream of its own.
class CudaHost : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    if (!IsSkipped() && !HasFatalFailure()) {
      Handle context = nullptr;
      ASSERT_EQ(cuda::api().retain_primary_context(&context, 0), 0);
      ASSERT_EQ(cuda::api().set_current_context(context), 0);
      ASSERT_EQ(cuda::api().create_stream(&stream_, cuda::kStreamNonBlocking), 0);
    }
  }

  [[nodiscard]] Handle stream() const { return stream_; }

  template <class... Arguments>
  static cuda::Status call(const char* name, Arguments... arguments) {
    const cuda::Api::Call<Arguments...> function = cuda::api().library[name];
    return function(arguments...);
  }

 private:
  Handle stream_ = nullptr;
};

TEST_P(CudaHost, AThreadWithoutAContextIsLeftWithoutOne) {
  std::jthread([&] {
    EXPECT_EQ(run(add_kernel(), 1, {Words(kThreads, 1), Words(kThreads)}, {2}), Words(kThreads, 3));
    Handle context = this;
    cuda::api().current_context(&context);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST_P(CudaHost, PinnedMemoryMayChangeOnceAnUploadReturns) {
  constexpr std::size_t kWords = 4 << 20;
  void* pinned = nullptr;
  ASSERT_EQ(call("cuMemHostAlloc", &pinned, 4 * kWords, 0U), 0);
  const std::span source(static_cast<std::uint32_t*>(pinned), kWords);
  std::ranges::fill(source, 1);
  const auto memory = driver().allocate(4 * kWords, {});
  const auto queue = driver().open_queue(stream());
  queue->upload({memory.get()}, std::as_bytes(source));
  source.back() = 2;
  queue->finish();
  EXPECT_EQ(read({memory.get(), 4 * kWords - 4}, 1), Words{1});
  call("cuMemFreeHost", pinned);
}

TEST_P(CudaHost, ReadyZerosAreNeverUsedTwiceAndOnlyOnTheDefaultStream) {
  constexpr int kWords = 4000;
  EXPECT_FALSE(driver().open_queue(stream())->ready_zeros(4));
  const Words ones(kWords, 1);
  // Enough to use up several blocks.
  for (int round = 0; round < 100; ++round) {
    const auto queue = driver().open_queue(nullptr);
    const std::optional<Address> zeros = queue->ready_zeros(4L * kWords);
    ASSERT_TRUE(zeros);
    ASSERT_EQ(read(zeros.value_or(Address{}), kWords), Words(kWords));
    queue->upload(zeros.value_or(Address{}), std::as_bytes(std::span(ones)));
  }
}

TEST_P(CudaHost, AFirstCallIsCapturedIntoAGraphThatOutlivesItsProgramAndTables) {
  constexpr std::int64_t kWords = std::int64_t{4} * kThreads;
  const auto target = allocate(Words(kWords));
  const int global_mode = 0;
  ASSERT_EQ(call("cuStreamBeginCapture_v2", stream(), global_mode), 0);
  {
    const ir::Kernel kernel = wide_kernel();
    const auto table = allocate(kernel.arrays.back().contents);
    const auto unused = allocate(Words(kWords));
    const auto queue = driver().open_queue(stream());
    const Address source = queue->scratch(4 * kWords);
    const Words words = count_from(0, kWords);
    queue->upload(source, std::as_bytes(std::span(words)));
    const std::array<Binding, 3> bindings = {
        {{source, 4 * kWords}, {{target.get()}, 4 * kWords}, {{table.get()}, 16}}};
    queue->launch(*driver().compile(kernel), 1, bindings, {});
  }
  Handle graph = nullptr;
  Handle replay = nullptr;
  ASSERT_EQ(call("cuStreamEndCapture", stream(), &graph), 0);
  ASSERT_EQ(call("cuGraphInstantiateWithFlags", &replay, graph, 0ULL), 0);
  const auto successor = allocate(Words(4, 0x42000000));
  EXPECT_EQ(read({target.get()}, kWords), Words(kWords));
  Words expected = count_from(0, kWords);
  std::ranges::reverse(expected);
  for (int round = 0; round < 2; ++round) {
    driver().open_queue(stream())->zero({target.get()}, 4 * kWords);
    ASSERT_EQ(call("cuGraphLaunch", replay, stream()), 0);
    driver().open_queue(stream())->finish();
    EXPECT_EQ(read({target.get()}, kWords), expected);
  }
  call("cuGraphExecDestroy", replay);
  call("cuGraphDestroy", graph);
}

INSTANTIATE_TEST_SUITE_P(Drivers, CudaHost, testing::Values("cuda"),
                         [](const auto& backend) { return std::string(backend.param); });

}  // namespace
}  // namespace hopsize::gpu::test
