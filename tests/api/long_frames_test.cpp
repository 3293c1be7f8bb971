// With wide vectors, the CPU takes long frames one at a time, which has paths of its own.

#include <algorithm>
#include <array>
#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class LongFramesTest : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (!thorough()) {
      GTEST_SKIP() << "a GPU gets the long frames' sweep with HOPSIZE_TEST_THOROUGH";
    }
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(LongFramesTest);

/// 800 leaves a last block of columns that overlaps the one before, and 3001 is a convolution,
/// as is 2026, on pairs of samples.
constexpr std::array kSizes = {800, 1024, 1536, 2026, 3001};
constexpr int kHop = 203;

std::vector<AnalysisOptions> pipelines(const Framing& framing) {
  return {{.framing = framing},
          {.framing = framing, .spectrum = Spectrum::power},
          {.framing = framing, .spectrum = Spectrum::power, .power = 1, .power_epsilon = 0.5},
          {.framing = framing, .spectrum = Spectrum::power, .power = 1.5, .power_epsilon = 0.5},
          {.framing = framing, .spectrum = Spectrum::power, .mel = MelFilters{.n_mels = 40}}};
}

TEST_P(LongFramesTest, AnalysesAgreeInEveryLayoutAndBatch) {
  for (const int n_fft : kSizes) {
    for (const int win_length : {n_fft, n_fft - 101}) {
      int index = 0;
      for (const AnalysisOptions& options : pipelines({.n_fft = n_fft,
                                            .hop_length = kHop,
                                            .win_length = win_length,
                                            .window = hamming()})) {
        SCOPED_TRACE(::testing::Message()
                     << "n_fft " << n_fft << ", window " << win_length << ", pipeline " << index++);
        // The short clips share tiles.
        for (const Shape& shape : {Shape{1, 2, 7500}, Shape{1, 7, 500}}) {
          const Array clips = noise(shape);
          const Array dense = analyze(options, clips);
          EXPECT_TRUE(near(dense, reference::analyze(options, clips)));
          EXPECT_TRUE(same_bits(analyze(options, clips, {.out = {.order = {0, 2, 1}}}), dense));
          EXPECT_TRUE(same_bits(analyze(options, part(clips, {0, 1, 0}, {1, 1, shape[2]})),
                                slab(dense, 1)));
        }
      }
    }
  }
}

TEST_P(LongFramesTest, InversesAgreeInEveryLayout) {
  for (const int n_fft : kSizes) {
    for (const int win_length : {n_fft, n_fft - 101}) {
      SCOPED_TRACE(::testing::Message() << "n_fft " << n_fft << ", window " << win_length);
      const SynthesisOptions options = {n_fft, kHop, win_length, hamming()};
      const Synthesis plan(options, device());
      const Array spectra = complex_noise({2, 37, n_fft / 2 + 1});
      const Array dense = run(plan, spectra);
      EXPECT_TRUE(near(dense, reference::synthesize(options, spectra)));
      EXPECT_TRUE(same_bits(run(plan, spectra, {}, {.in = {.order = {0, 2, 1}}}), dense));
    }
  }
}

TEST_P(LongFramesTest, ANanSpoilsOnlyTheSamplesOfItsFrame) {
  constexpr int kWindow = 700;
  for (const int n_fft : kSizes) {
    const Synthesis plan({n_fft, kHop, kWindow, hamming()}, device());
    Array spectra = complex_noise({1, 37, n_fft / 2 + 1});
    Array expected = run(plan, spectra);
    spectra.at(0, 15, 0) = std::nan("");
    std::fill_n(&expected.at(0, 0, 15 * kHop - kWindow / 2), kWindow, std::nan(""));
    EXPECT_TRUE(same_bits(run(plan, spectra), expected)) << "n_fft " << n_fft;
  }
}

}  // namespace
}  // namespace hopsize::test
