// A C program's own CUDA stream, and graphs captured on it.

#include <algorithm>

#include "capi/calls.hpp"
#include "gpu/drivers/cuda/api.hpp"
#include "support/backends.hpp"

namespace hopsize::test {
namespace {

using c::Floats;
using gpu::cuda::api;
using gpu::cuda::Handle;

template <class... Arguments>
void cuda(const char* name, Arguments... arguments) {
  const gpu::cuda::Api::Call<Arguments...> function = api().library[name];
  EXPECT_EQ(function(arguments...), 0) << name;
}

class CudaGraph : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (!IsSkipped() && !HasFatalFailure()) {
      Handle context = nullptr;
      ASSERT_EQ(api().retain_primary_context(&context, 0), 0);
      ASSERT_EQ(api().set_current_context(context), 0);
      ASSERT_EQ(api().create_stream(&how_.cuda_stream, gpu::cuda::kStreamNonBlocking), 0);
      ASSERT_OK(hopsize_device_create("cuda", card.place()));
    }
  }

  /// Captures the first call of run(in, out, how). The graph must do nothing until it is launched,
  /// and then, for new input too, what a plain call does.
  void expect_capturable(Floats&& input, const Shape& shape, const auto& run) {
    c::Buffer in;
    c::Buffer out;
    const hopsize_array* host = input;
    ASSERT_OK(hopsize_buffer_create(card, host->type, host->shape, in.place()));
    ASSERT_OK(hopsize_buffer_create(card, HOPSIZE_FLOAT32, shape.data(), out.place()));
    Floats expected(shape);
    std::vector<float> actual(expected.values.size());
    ASSERT_OK(hopsize_buffer_upload(out, expected.values.data(), expected.bytes()));

    Handle graph = nullptr;
    Handle replay = nullptr;
    const int global_mode = 0;
    cuda("cuStreamBeginCapture_v2", how_.cuda_stream, global_mode);
    EXPECT_OK(run(hopsize_buffer_array(in), hopsize_buffer_array(out), &how_));
    cuda("cuStreamEndCapture", how_.cuda_stream, &graph);
    cuda("cuGraphInstantiateWithFlags", &replay, graph, 0ULL);
    ASSERT_OK(hopsize_buffer_download(out, actual.data(), expected.bytes()));
    EXPECT_TRUE(actual == expected.values);

    for (int round = 0; round < 2; ++round) {
      std::ranges::reverse(input.values);
      ASSERT_OK(hopsize_buffer_upload(in, input.values.data(), input.bytes()));
      cuda("cuGraphLaunch", replay, how_.cuda_stream);
      cuda("cuStreamSynchronize", how_.cuda_stream);
      ASSERT_OK(hopsize_buffer_download(out, actual.data(), expected.bytes()));
      ASSERT_OK(run(input, expected, &how_));
      EXPECT_TRUE(actual == expected.values) << "round " << round;
    }
    cuda("cuGraphExecDestroy", replay);
    cuda("cuGraphDestroy", graph);
  }

  c::Device card;

 private:
  hopsize_run_options how_ = {sizeof how_, nullptr, 0};
};
INSTANTIATE_TEST_SUITE_P(, CudaGraph, ::testing::Values("cuda"),
                         [](const auto& backend) { return backend.param; });

TEST_P(CudaGraph, HoldsFeaturesWithTheirStatistics) {
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create("whisper-80", nullptr, card, plan.place()));
  expect_capturable(Floats({1, 2, 16000}), {2, 80, 100}, [&](const auto&... arguments) {
    return hopsize_analysis_run(plan, arguments...);
  });
}

TEST_P(CudaGraph, HoldsARaggedBatchWhoseLengthsAreGone) {
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create("nemo-80", nullptr, card, plan.place()));
  expect_capturable(Floats({1, 2, 16000}), {2, 80, 100},
                    [&](const auto& in, const auto& out, const auto* how) {
                      const std::vector<std::int64_t> lengths = {9000, 16000};
                      return hopsize_analysis_run_clips(plan, in, lengths.data(), -1, out, how);
                    });
}

TEST_P(CudaGraph, HoldsTheInverse) {
  c::Synthesis plan;
  ASSERT_OK(hopsize_synthesis_create(c::Options{{"n_fft", 1024}}, card, plan.place()));
  expect_capturable(
      Floats({2, 40, 513}, HOPSIZE_COMPLEX64), {1, 2, 9000},
      [&](const auto&... arguments) { return hopsize_synthesis_run(plan, arguments...); });
}

TEST_P(CudaGraph, HoldsWelch) {
  c::Welch plan;
  ASSERT_OK(hopsize_welch_create(nullptr, card, plan.place()));
  expect_capturable(Floats({1, 2, 100000}), {1, 2, 129}, [&](const auto&... arguments) {
    return hopsize_welch_run(plan, arguments...);
  });
}

}  // namespace
}  // namespace hopsize::test
