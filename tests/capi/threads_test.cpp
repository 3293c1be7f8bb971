// Handles shared between threads. The thread sanitizer runs these too.

#include <string>
#include <thread>

#include "capi/calls.hpp"
#include "support/latch.hpp"

namespace hopsize::test {
namespace {

using c::Floats;

constexpr int kCallers = 3;
/// Enough for each call to use the pool's workers too.
constexpr std::int64_t kSamples = 140000;
constexpr hopsize_run_options kThreeThreads = {sizeof kThreeThreads, nullptr, 3};

void together(const auto& work) {
  Latch start(kCallers);
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (int caller = 0; caller < kCallers; ++caller) {
    callers.emplace_back([&, caller] {
      start.arrive_and_wait();
      work(caller);
    });
  }
}

/// The plan's first calls race, and must give what a later one gives alone.
void expect_shareable(const Shape& shape, const auto& run) {
  std::array<std::vector<float>, kCallers> results;
  together([&](int caller) {
    const Floats out(shape);
    EXPECT_OK(run(out, &kThreeThreads));
    results[caller] = out.values;
  });
  const Floats alone(shape);
  const hopsize_run_options one_thread = {sizeof one_thread, nullptr, 1};
  EXPECT_OK(run(alone, &one_thread));
  for (const std::vector<float>& result : results) {
    EXPECT_TRUE(result == alone.values);
  }
}

TEST(CThreads, ShareAnAnalysis) {
  for (const auto& [preset, clips] : {std::pair{"whisper-80", 1}, {"nemo-80", 1}, {"ast", 14}}) {
    c::Analysis plan;
    ASSERT_OK(hopsize_analysis_create(preset, nullptr, nullptr, plan.place()));
    const Floats signal({1, clips, 2 * kSamples / clips});
    Shape shape = {};
    ASSERT_OK(hopsize_analysis_output_shape(plan, clips, 2 * kSamples / clips, shape.data()));
    expect_shareable(shape, [&](const Floats& out, const auto* how) {
      return hopsize_analysis_run(plan, signal, out, how);
    });
  }
}

TEST(CThreads, ShareASynthesis) {
  c::Synthesis plan;
  ASSERT_OK(hopsize_synthesis_create(c::Options{{"n_fft", 256}}, nullptr, plan.place()));
  const Floats spectra({1, kSamples / 64, 129}, HOPSIZE_COMPLEX64);
  expect_shareable({1, 1, kSamples}, [&](const Floats& out, const auto* how) {
    return hopsize_synthesis_run(plan, spectra, out, how);
  });
}

TEST(CThreads, ShareAWelch) {
  c::Welch plan;
  ASSERT_OK(hopsize_welch_create(nullptr, nullptr, plan.place()));
  const Floats signal({1, 2, kSamples});
  expect_shareable({1, 2, 129}, [&](const Floats& out, const auto* how) {
    return hopsize_welch_run(plan, signal, out, how);
  });
}

TEST(CThreads, ShareACol2ImAndOptions) {
  c::Col2Im plan;
  ASSERT_OK(
      hopsize_col2im_create(c::Options{{"kernel_size", 4}, {"stride", 4}}, nullptr, plan.place()));
  const Floats columns({1, kSamples / 4, 16});
  expect_shareable({1, 4, kSamples}, [&](const Floats& out, const auto* how) {
    return hopsize_col2im_run(plan, columns, out, how);
  });
  const c::Options options = {{"ref", "none"}};
  const Floats values({1, 1, 4 * kSamples});
  expect_shareable({1, 1, 4 * kSamples}, [&](const Floats& out, const auto* how) {
    return hopsize_to_decibels(options, nullptr, values, out, how);
  });
}

TEST(CThreads, EachHasItsOwnLastError) {
  Latch all_failed(kCallers);
  together([&](int caller) {
    EXPECT_STREQ(hopsize_last_error(), "");
    EXPECT_EQ(hopsize_real_fft_create(-caller, nullptr, c::RealFft().place()),
              HOPSIZE_INVALID_ARGUMENT);
    all_failed.arrive_and_wait();
    EXPECT_EQ(hopsize_last_error(),
              "the FFT size=" + std::to_string(-caller) + " must be from 2 to 1048576");
  });
}

}  // namespace
}  // namespace hopsize::test
