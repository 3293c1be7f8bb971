#include <algorithm>
#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class WelchTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const WelchOptions& options, const Array& signal,
                                                   const Call& call = {}) const {
    return near(run(Welch(options, device()), signal, call), reference::welch(options, signal));
  }

  /// {2, clips, k}: the frequencies, then the powers.
  [[nodiscard]] Array peaks(const Welch& plan, const Array& input, DataType type, std::int64_t k,
                            const PeakOptions& options, const Placement& placement = {}) const {
    const Shape shape = {1, input.shape[type == DataType::complex64 ? 0 : 1], k};
    const Staged in(device(), type, input, placement);
    const Staged frequencies(device(), real_type(type), shape, placement);
    const Staged powers(device(), real_type(type), shape, placement);
    plan.run_peaks(in.view(), {frequencies.view(), powers.view()}, options);
    Array both{{2, shape[1], k}, frequencies.read().values};
    const Array second = powers.read();
    both.values.insert(both.values.end(), second.values.begin(), second.values.end());
    return both;
  }

  /// The peaks of 12 bins, 1 Hz apart, with these magnitudes.
  [[nodiscard]] Array peaks_of(const Samples& magnitudes, std::int64_t k,
                               const PeakOptions& options) const {
    const Welch plan({.fs = 22, .nperseg = 22, .scaling = Scaling::raw}, device());
    return peaks(plan, from_rows({magnitudes}), DataType::complex64, k, options);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(WelchTest);

Array peak_list(const Samples& frequencies, const Samples& powers) {
  return {{2, 1, std::ssize(powers)}, from_rows({frequencies, powers}).values};
}

TEST_P(WelchTest, IsAccurateOnSpeechAtEveryScaling) {
  for (const Scaling scaling : {Scaling::density, Scaling::spectrum, Scaling::raw}) {
    EXPECT_TRUE(matches({.fs = 16000, .scaling = scaling}, speech_clips(3, 30000)));
  }
}

TEST_P(WelchTest, IsAccurateOnTheElectrocardiogramWithEveryDetrend) {
  const auto heart = ecg();
  if (!heart) {
    GTEST_SKIP() << "no ECG recording; HOPSIZE_TEST_DATA names its collection";
  }
  for (const Detrend detrend : {Detrend::none, Detrend::constant, Detrend::linear}) {
    EXPECT_TRUE(matches({.fs = 360, .detrend = detrend}, from_rows({*heart})));
  }
}

TEST_P(WelchTest, TakesEverySegmentShape) {
  const std::vector<WelchOptions> cases = sweep<WelchOptions>(
      {{.detrend = Detrend::none},
       {.detrend = Detrend::linear},
       {.window = {.shape = WindowShape::boxcar}, .nperseg = 50, .noverlap = 49, .nfft = 75},
       {.nperseg = 1103, .noverlap = 0},
       {.nperseg = 16384}},
      {{.nperseg = 2, .detrend = Detrend::none},
       {.nperseg = 1, .nfft = 8, .detrend = Detrend::none},
       {.nperseg = 3},
       {.nperseg = 64, .noverlap = -100},
       {.nperseg = 100, .nfft = 4096},
       {.nperseg = 65521},
       {.nperseg = 65536}});
  for (const WelchOptions& options : cases) {
    for (const int samples : {options.nperseg, 2 * options.nperseg + 3000}) {
      EXPECT_TRUE(matches(options, noise({1, 2, samples})))
          << "nperseg " << options.nperseg << ", " << samples << " samples";
    }
  }
}

TEST_P(WelchTest, TakesAnyTypeStridesAndMemory) {
  const Placement channels = {.in_buffer = true, .order = {0, 2, 1}, .guard = 3};
  for (const DataType type : sweep({DataType::float32}, {DataType::float16, DataType::bfloat16})) {
    const Array clips = rounded(speech_clips(3, 2001), type);
    EXPECT_TRUE(matches({}, clips, {.in_type = type, .in = {.step = -2}, .out = {.gap = 1}}));
    EXPECT_TRUE(matches({}, clips,
                        {.in_type = type, .in = channels, .out = {.in_buffer = true, .guard = 1}}));
  }
}

TEST_P(WelchTest, TakesIntegersAtFaceValue) {
  const Array pcm = rounded(speech_clips(3, 2001), DataType::int16);
  const Array counts = mapped(pcm, [](Complex x) { return x * 32768.0; });
  const Placement channels = {.in_buffer = true, .order = {0, 2, 1}, .guard = 3};
  for (const Placement& in : {Placement{.step = -2}, channels}) {
    EXPECT_TRUE(near(run(Welch({}, device()), pcm, {.in_type = DataType::int16, .in = in}),
                     reference::welch({}, counts)));
  }

  const Staged chunk(device(), DataType::int16, pcm);
  const Staged psd(device(), DataType::float32, Shape{1, 3, 129});
  WelchStream stream({}, device(), {.streams = 3, .type = DataType::int16});
  stream.push(chunk.view());
  stream.finish(psd.view());
  EXPECT_TRUE(near(psd.read(), reference::welch({}, counts)));

  const std::vector<std::int16_t> row = {3, 1, -2, 1};
  const Staged bins(device(), DataType::complex64, Shape{1, 1, 3});
  RealFft(4, device()).forward(view(row), bins.view());
  EXPECT_TRUE(near(bins.read(), from_rows({{3, 5, -1}})));
}

TEST_P(WelchTest, TakesThousandsOfShortRows) { EXPECT_TRUE(matches({}, noise({1, 4500, 400}))); }

TEST_P(WelchTest, ComputesFloat64InFloat64OrSaysThatItCannot) {
  const Array clips = mapped(noise({1, 2, 9000}), [](Complex x) { return x / 3.0; });
  const Welch plan({.detrend = Detrend::linear}, device());
  const Call call = {.in_type = DataType::float64};
  if (on_gpu()) {
    EXPECT_THROW(static_cast<void>(run(plan, clips, call)), std::invalid_argument);
    return;
  }
  const Array psd = reference::welch({.detrend = Detrend::linear}, clips);
  EXPECT_TRUE(near(run(plan, clips, call), psd, kDouble));
  EXPECT_TRUE(near(peaks(plan, clips, DataType::float64, 9, {}),
                   reference::peaks(psd, 1.0 / 256, 9, {}), kDouble));
}

// Equal terms are the worst case for a running sum: every addition rounds the same way.
TEST_P(WelchTest, LosesNoAccuracyOverMillionsOfSegments) {
  const WelchOptions options = {.nperseg = 8, .noverlap = 4, .detrend = Detrend::none};
  const Samples period = noise({1, 1, 4}).row(0, 0);
  std::vector<float> signal(12'000'000);
  for (std::size_t n = 0; n < signal.size(); ++n) {
    signal[n] = static_cast<float>(period[n % 4]);
  }
  const Staged psd(device(), DataType::float32, Shape{1, 1, 5});
  Welch(options, device()).run(view(signal), psd.view());
  const Samples one_segment(signal.begin(), signal.begin() + 8);
  EXPECT_TRUE(near(psd.read(), reference::welch(options, from_rows({one_segment}))));
}

TEST_P(WelchTest, TakesSpectraInterleavedOrSplit) {
  for (const WelchOptions& options :
       sweep<WelchOptions>({{.fs = 8, .nperseg = 64}}, {{.nperseg = 4097}})) {
    const Welch plan(options, device());
    const std::int64_t bins = options.nperseg / 2 + 1;
    for (const std::int64_t frames : {std::int64_t{1}, 600000 / bins}) {
      const Array spectra = complex_noise({2, frames, bins});
      const Array expected = reference::welch_of_spectra(options, spectra);
      for (const Placement& placement :
           {Placement{}, {.in_buffer = true, .order = {0, 2, 1}, .guard = 1}}) {
        EXPECT_TRUE(
            near(run(plan, spectra, {.in_type = DataType::complex64, .in = placement}), expected));
        const Staged real(device(), DataType::float32, spectra, placement);
        const Staged imaginary(device(), DataType::float32,
                               mapped(spectra, [](Complex x) { return x.imag(); }), placement);
        const Staged psd(device(), DataType::float32, expected.shape);
        plan.run_split(real.view(), imaginary.view(), psd.view());
        EXPECT_TRUE(near(psd.read(), expected)) << frames << " frames of " << bins;
      }
    }
  }
}

TEST_P(WelchTest, RanksBinsWithTheLowerFirstOnATie) {
  EXPECT_TRUE(near(peaks_of({1, 3, 5, 3, 0, 5, 1, 1, 2, 0, 0, 7}, 6, {.mode = PeakMode::bins}),
                   peak_list({2, 5, 11, 1, 3, 8}, {50, 50, 49, 18, 18, 8}), 0));
}

TEST_P(WelchTest, CountsAPlateauOnceAndTheEndsNever) {
  const double nan = std::nan("");
  EXPECT_TRUE(near(peaks_of({9, 1, 3, 3, 3, 1, 2, 2, 3, 0, 4, 9}, 4, {}),
                   peak_list({2, 8, nan, nan}, {18, 18, 0, 0}), 0));
  EXPECT_TRUE(
      near(peaks_of({0, 1, 0, 2, 2, 2, 2, 2, 2, 2, 2, 3}, 2, {}), peak_list({1, nan}, {2, 0}), 0));
  EXPECT_TRUE(near(peaks_of(Samples(12), 2, {}), peak_list({nan, nan}, {0, 0}), 0));
}

TEST_P(WelchTest, NeverRanksANan) {
  const double nan = std::nan("");
  const Samples magnitudes = {0, 1, 0, nan, 0, 3, 0, 0, 2, 0, 0, 0};
  EXPECT_TRUE(near(peaks_of(magnitudes, 4, {}), peak_list({5, 8, 1, nan}, {18, 8, 2, 0}), 0));
  const Array all = peaks_of(magnitudes, 12, {.mode = PeakMode::bins});
  EXPECT_TRUE(near(
      all,
      peak_list({5, 8, 1, 0, 2, 4, 6, 7, 9, 10, 11, nan}, {18, 8, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0}),
      0));
}

TEST_P(WelchTest, PeaksAreThoseOfThePsdForAnyK) {
  for (const int nperseg : sweep({256, 16384}, {2, 5, 1103})) {
    const Welch plan({.fs = 1.0 * nperseg, .nperseg = nperseg}, device());
    const Array clips = noise({1, 3, 4 * nperseg});
    const Array psd = run(plan, clips);
    for (const PeakMode mode : {PeakMode::maxima, PeakMode::bins}) {
      for (const int k : {0, 1, 5, std::min(nperseg, 700)}) {
        const Placement placement = {.in_buffer = k == 5, .gap = 1};
        EXPECT_TRUE(near(peaks(plan, clips, DataType::float32, k, {mode}, placement),
                         reference::peaks(psd, 1, k, {mode}), 0))
            << "nperseg " << nperseg << ", mode " << static_cast<int>(mode) << ", k " << k;
      }
    }
  }
}

TEST_P(WelchTest, InterpolatesBetweenBins) {
  Samples tones = sine(8000, 40.3 / 256);
  const Samples quiet = sine(8000, 90.6 / 256, 0.25);
  std::ranges::transform(tones, quiet, tones.begin(), std::plus());
  const Array clip = rounded(from_rows({tones}), DataType::float32);
  const WelchOptions options = {.fs = 256, .scaling = Scaling::spectrum};
  const PeakOptions refined = {.interpolate = true};
  const Array found = peaks(Welch(options, device()), clip, DataType::float32, 2, refined);
  EXPECT_TRUE(near(found, reference::peaks(reference::welch(options, clip), 1, 2, refined)));
  EXPECT_NEAR(found.at(0, 0, 0).real(), 40.3, 0.02);
  EXPECT_NEAR(found.at(0, 0, 1).real(), 90.6, 0.02);
  EXPECT_NEAR(found.at(1, 0, 0).real(), 0.5, 0.02);

  // A neighbour of zero has no logarithm.
  EXPECT_TRUE(
      near(peaks_of({0, 0, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0}, 1, refined), peak_list({2}, {8})));
}

}  // namespace
}  // namespace hopsize::test
