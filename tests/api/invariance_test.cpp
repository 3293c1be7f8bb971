// A clip's result depends on that clip alone: not on its batch, on threads or on NaNs elsewhere.

#include <algorithm>
#include <cmath>
#include <future>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class InvarianceTest : public BackendTest {
 protected:
  /// `compute(input, threads)` must give each clip the same bits alone as in the batch.
  void expect_invariant(const std::function<Array(const Array&, int)>& compute, const Array& batch,
                        int input_axis, int result_axis) const {
    const auto clip_of = [](const Array& array, int axis, std::int64_t clip) {
      return axis == 0 ? slab(array, clip) : part(array, {0, clip, 0}, {1, 1, array.shape[2]});
    };
    const Array together = compute(batch, 1);
    for (const int threads : on_gpu() ? std::vector{0} : std::vector{0, 2, 7}) {
      EXPECT_TRUE(same_bits(compute(batch, threads), together)) << threads << " threads";
      const std::int64_t clip = (threads + 1) % batch.shape[input_axis];
      EXPECT_TRUE(same_bits(compute(clip_of(batch, input_axis, clip), threads),
                            clip_of(together, result_axis, clip)))
          << "alone, " << threads << " threads";
    }
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(InvarianceTest);

TEST_P(InvarianceTest, AnalysisIgnoresBatchAndThreads) {
  const Array clips =
      from_rows({speech(150001), scaled(speech(150001, 1), 0x1p-14), speech(150001, 2)});
  for (const char* name : {"whisper-128", "nemo-80", "kaldi-fbank"}) {
    SCOPED_TRACE(name);
    const Analysis plan(preset(name), device());
    expect_invariant(
        [&](const Array& in, int threads) { return run(plan, in, {.threads = threads}); }, clips, 1,
        0);
  }
}

TEST_P(InvarianceTest, SynthesisIgnoresBatchAndThreads) {
  const Synthesis plan({.n_fft = 1024, .hop_length = 256}, device());
  expect_invariant(
      [&](const Array& in, int threads) { return run(plan, in, {}, {.threads = threads}); },
      complex_noise({3, 401, 513}), 0, 1);
}

TEST_P(InvarianceTest, WelchIgnoresBatchAndThreads) {
  const Welch plan({}, device());
  for (const Shape& shape : {Shape{1, 3, 600001}, Shape{1, 300, 5000}}) {
    expect_invariant(
        [&](const Array& in, int threads) { return run(plan, in, {.threads = threads}); },
        noise(shape), 1, 1);
  }
}

TEST_P(InvarianceTest, Col2ImIgnoresBatchAndThreads) {
  const Col2Im plan({.kernel_size = 5, .stride = 2}, device());
  expect_invariant(
      [&](const Array& in, int threads) { return run(plan, in, 8, {.threads = threads}); },
      noise({3, 9001, 40}), 0, 0);
}

TEST_P(InvarianceTest, AFrameHasTheSameBitsWhereverItLies) {
  const Analysis plan(preset("kaldi-fbank"), device());
  const Array clip = speech_clips(1, 20000);
  const Array whole = run(plan, clip);
  for (const int skipped : {1, 7, 33, 122}) {
    const Array tail = run(plan, part(clip, {0, 0, 160 * skipped}, {1, 1, 20000 - 160 * skipped}));
    EXPECT_TRUE(same_bits(tail, part(whole, {0, skipped, 0}, tail.shape))) << skipped;
  }
}

TEST_P(InvarianceTest, ManyThreadsCanShareAPlan) {
  const Analysis plan(preset("whisper-80"), device());
  std::vector<std::future<Array>> results(4);
  for (int caller = 0; caller < 4; ++caller) {
    results[caller] = std::async(std::launch::async, [&, caller] {
      return run(plan, from_rows({speech(60000 + caller, caller)}));
    });
  }
  for (int caller = 0; caller < 4; ++caller) {
    EXPECT_TRUE(
        same_bits(results[caller].get(), run(plan, from_rows({speech(60000 + caller, caller)}))));
  }
}

TEST_P(InvarianceTest, ANanSpoilsOnlyTheFramesThatHoldIt) {
  struct Case {
    AnalysisOptions options;
    /// Frame t's window covers `length` samples from `first_start + t * hop`.
    int first_start, length, hop;
  };
  const Framing short_window = {.n_fft = 64, .hop_length = 10, .win_length = 41};
  const std::vector<Case> cases = {
      {preset("kaldi-fbank"), 0, 400, 160},
      {{.framing = short_window}, -21, 41, 10},
      {{.framing = {.n_fft = 1103, .hop_length = 275}}, -551, 1103, 275}};
  for (const auto& [options, first_start, length, hop] : cases) {
    Array clips = noise({1, 2, 9000});
    Array expected = analyze(options, clips);
    constexpr int kSpoiled = 4003;
    clips.at(0, 0, kSpoiled) = std::nan("");
    for (std::int64_t t = 0; t < expected.shape[1]; ++t) {
      if (const auto i = kSpoiled - first_start - t * hop; i >= 0 && i < length) {
        std::fill_n(&expected.at(0, t, 0), expected.shape[2], std::nan(""));
      }
    }
    EXPECT_TRUE(near(analyze(options, clips), expected, 0)) << "n_fft " << options.framing.n_fft;
  }
}

TEST_P(InvarianceTest, ANanSpoilsOnlyItsOwnClipsStatistics) {
  const Array clean = speech_clips(2, 9000);
  Array spoiled = clean;
  spoiled.at(0, 0, 4000) = std::nan("");
  for (const char* name : {"whisper-80", "nemo-80"}) {
    const Analysis plan(preset(name), device());
    const Array features = run(plan, spoiled);
    EXPECT_TRUE(std::isnan(features.at(0, 3, 25).real())) << name;
    EXPECT_TRUE(same_bits(slab(features, 1), slab(run(plan, clean), 1))) << name;
  }
  EXPECT_TRUE(all_finite(part(analyze(preset("whisper-80"), spoiled), {}, {1, 80, 20})));

  const Welch welch({}, device());
  Array expected = run(welch, clean);
  std::fill_n(expected.values.begin(), 129, std::nan(""));
  EXPECT_TRUE(same_bits(run(welch, spoiled), expected));
}

TEST_P(InvarianceTest, ANanSpoilsOnlyTheSamplesOfItsFrame) {
  const Window hamming = {.shape = WindowShape::hamming};
  const Synthesis plan({.n_fft = 64, .hop_length = 11, .win_length = 45, .window = hamming},
                       device());
  Array spectra = complex_noise({2, 60, 33});
  Array expected = run(plan, spectra);
  spectra.at(1, 30, 0) = std::nan("");
  std::fill_n(&expected.at(0, 1, 30 * 11 - 23), 45, std::nan(""));
  EXPECT_TRUE(same_bits(run(plan, spectra), expected));
}

}  // namespace
}  // namespace hopsize::test
