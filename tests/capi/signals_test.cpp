// The C interface to cross-spectra and complex signals gives what the C++ classes give.

#include "capi/calls.hpp"
#include "hopsize/hopsize.hpp"
#include "support/heap_meter.hpp"

namespace hopsize::test {
namespace {

TEST(CSignals, AnEstimateAndItsStream) {
  c::Owned<hopsize_estimator, hopsize_estimator_destroy> plan;
  c::Owned<hopsize_estimator_stream, hopsize_estimator_stream_destroy> stream;
  ASSERT_OK(hopsize_estimator_create(c::Options{{"estimate", "coherence"}}, nullptr, plan.place()));
  const double* hertz = nullptr;
  std::int64_t count = 0;
  ASSERT_OK(hopsize_estimator_frequencies(plan, &hertz, &count));
  ASSERT_EQ(count, 129);
  EXPECT_EQ(hertz[128], 0.5);

  const c::Floats both({1, 2, 50000});
  const c::Floats x({1, 1, 50000});
  c::Floats y({1, 1, 50000});
  std::copy(both.values.begin() + 50000, both.values.end(), y.values.begin());
  const c::Floats expected({1, 1, 129});
  Estimator({.estimate = Estimate::coherence}).run(both.view(), expected.view());
  const std::array out = {c::Floats({1, 1, 129}), c::Floats({1, 1, 129}), c::Floats({1, 1, 129})};
  EXPECT_OK(hopsize_estimator_run(plan, both, nullptr, out[0], nullptr));
  EXPECT_OK(hopsize_estimator_run(plan, x, y, out[1], nullptr));

  ASSERT_OK(
      hopsize_estimator_stream_create(plan, 2, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()));
  const HeapMeter heap;
  EXPECT_OK(hopsize_estimator_stream_push(stream, both, nullptr));
  EXPECT_OK(hopsize_estimator_stream_estimate(stream, out[2], nullptr));
  EXPECT_EQ(heap.allocations(), 0);
  for (const c::Floats& result : out) {
    EXPECT_EQ(result.values, expected.values);
  }
  EXPECT_OK(hopsize_estimator_stream_segments(stream, &count));
  EXPECT_EQ(count, 389);
  EXPECT_OK(hopsize_estimator_stream_reset(stream));
  EXPECT_EQ(hopsize_estimator_stream_estimate(stream, out[2], nullptr), HOPSIZE_INVALID_ARGUMENT);
}

TEST(CSignals, TheTwoSidedStft) {
  c::Owned<hopsize_two_sided_stft, hopsize_two_sided_stft_destroy> plan;
  ASSERT_OK(hopsize_two_sided_stft_create(c::Options{{"n_fft", 64}}, nullptr, plan.place()));
  std::int64_t frames = 0;
  ASSERT_OK(hopsize_two_sided_stft_frames(plan, 160, &frames));
  ASSERT_EQ(frames, 11);
  const c::Floats signal({1, 2, 160}, HOPSIZE_COMPLEX64);
  const c::Floats out({2, 11, 64}, HOPSIZE_COMPLEX64);
  const c::Floats expected({2, 11, 64}, HOPSIZE_COMPLEX64);
  EXPECT_OK(hopsize_two_sided_stft_run(plan, signal, out, nullptr));
  TwoSidedStft({.n_fft = 64}).run(signal.view(), expected.view());
  EXPECT_EQ(out.values, expected.values);
}

TEST(CSignals, TheAnalyticSignal) {
  c::Owned<hopsize_hilbert, hopsize_hilbert_destroy> plan;
  EXPECT_EQ(hopsize_hilbert_create(1, nullptr, plan.place()), HOPSIZE_INVALID_ARGUMENT);
  ASSERT_OK(hopsize_hilbert_create(100, nullptr, plan.place()));
  const c::Floats signal({1, 2, 100});
  const c::Floats out({1, 2, 100}, HOPSIZE_COMPLEX64);
  const c::Floats expected({1, 2, 100}, HOPSIZE_COMPLEX64);
  EXPECT_OK(hopsize_hilbert_run(plan, signal, out, nullptr));
  Hilbert(100).run(signal.view(), expected.view());
  EXPECT_EQ(out.values, expected.values);
}

}  // namespace
}  // namespace hopsize::test
