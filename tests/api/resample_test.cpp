#include <cmath>
#include <numbers>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/heap_meter.hpp"
#include "support/refusal.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;

/// The sum over all samples that the filter's formula gives, with nothing tabled.
Samples by_formula(const ResampleOptions& options, const Samples& x) {
  const bool is_long = options.res_type == ResampleFilter::soxr_hq;
  const double lower = std::min(options.orig_sr, options.target_sr);
  const double cutoff = lower * (is_long ? 0.9569 : options.rolloff);
  const double seconds = is_long ? 99.5 / lower : options.lowpass_filter_width / cutoff;
  const double beta = is_long ? 13.3 : options.beta;
  const double peak = std::cyl_bessel_i(0, beta);
  const double length = static_cast<double>(x.size()) * options.target_sr / options.orig_sr;
  Samples y(std::ceil(length));
  for (int64_t n = 0; n < (is_long ? std::llround(length) : std::ssize(y)); ++n) {
    const double time = static_cast<double>(n) / options.target_sr;
    for (auto k = std::max<int64_t>(std::ceil((time - seconds) * options.orig_sr), 0);
         k < std::ssize(x) && static_cast<double>(k) / options.orig_sr < time + seconds; ++k) {
      const double gap = time - static_cast<double>(k) / options.orig_sr;
      const double edge = std::min(std::abs(gap / seconds), 1.0);
      const double window = options.res_type == ResampleFilter::sinc_interp_hann
                                ? std::pow(std::cos(std::numbers::pi / 2 * edge), 2)
                                : std::cyl_bessel_i(0, beta * std::sqrt(1 - edge * edge)) / peak;
      const double angle = std::numbers::pi * cutoff * gap;
      y[n] += x[k] * window * (angle == 0 ? 1 : std::sin(angle) / angle) * cutoff / options.orig_sr;
    }
  }
  return y;
}

class ResampleTest : public BackendTest {
 protected:
  [[nodiscard]] Array resampled(const ResampleOptions& options, const Array& signal,
                                const Call& call = {}) const {
    const Resample plan(options, device());
    const Staged in(device(), call.in_type, signal, call.in);
    const Staged out(device(), real_type(call.in_type),
                     Shape{1, signal.shape[1], plan.samples(signal.shape[2])}, call.out);
    plan.run(in.view(), out.view(), call.lengths, {.threads = call.threads});
    return out.read();
  }

  [[nodiscard]] ::testing::AssertionResult follows_formula(const ResampleOptions& options,
                                                           int64_t samples) const {
    const Array signal = noise({1, 1, samples});
    return near(resampled(options, signal), from_rows({by_formula(options, signal.row(0, 0))}))
           << options.orig_sr << " to " << options.target_sr;
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(ResampleTest);

TEST_P(ResampleTest, TheLongFilter) {
  for (const ResampleOptions& options : sweep<ResampleOptions>(
           {{44100, 16000}, {8000, 16000}}, {{48000, 16000}, {44100, 48000}, {11025, 16000}})) {
    EXPECT_TRUE(follows_formula(options, options.orig_sr > 20000 ? 7000 : 2000));
  }
}

TEST_P(ResampleTest, RatesWithNoLargeCommonFactor) {
  for (const ResampleOptions& options : sweep<ResampleOptions>(
           {{16001, 16000}}, {{44100, 22051}, {96001, 192000, ResampleFilter::sinc_interp_hann}})) {
    EXPECT_TRUE(follows_formula(options, 1500));
  }
}

TEST_P(ResampleTest, TheShortFilters) {
  for (const ResampleOptions& options :
       sweep<ResampleOptions>({{48000, 16000, ResampleFilter::sinc_interp_hann},
                               {44100, 16000, ResampleFilter::sinc_interp_kaiser, 16, 0.85, 8.5}},
                              {{8000, 22050, ResampleFilter::sinc_interp_hann}})) {
    EXPECT_TRUE(follows_formula(options, 6000));
  }
}

TEST_P(ResampleTest, TheWidestRatios) {
  EXPECT_TRUE(follows_formula({256, 1}, 2000));
  EXPECT_TRUE(follows_formula({1, 256}, 20));
}

TEST_P(ResampleTest, EqualRatesCopy) {
  const Array signal = noise({1, 2, 100});
  EXPECT_TRUE(same_bits(resampled({8000, 8000}, signal), signal));
}

TEST_P(ResampleTest, AClipHasTheSameBitsInAnyBatch) {
  const Array clips = rounded(noise({1, 4, 90'000}), DataType::int16);
  const Call ragged = {.in_type = DataType::int16,
                       .in = {.in_buffer = true, .step = 2},
                       .out = kInBuffer,
                       .lengths = {90'000, 0, 1, 33'333},
                       .threads = 3};
  for (const ResampleFilter filter : {ResampleFilter::soxr_hq, ResampleFilter::sinc_interp_hann}) {
    const Array batch = resampled({8000, 16000, filter}, clips, ragged);
    for (int64_t clip = 0; clip < 4; ++clip) {
      const Array own = part(clips, {0, clip, 0}, {1, 1, ragged.lengths[clip]});
      Samples alone = resampled({8000, 16000, filter}, own, {.threads = 1}).row(0, 0);
      alone.resize(batch.shape[2]);
      EXPECT_EQ(batch.row(0, clip), alone) << clip;
    }
  }
}

TEST_P(ResampleTest, AnAnalysisIsThatOfTheResampledClip) {
  // The tight device cuts these into pieces.
  const int64_t samples = GetParam() == "tight" ? 400'000 : 40'000;
  const Array clips = speech_clips(2, samples);
  const Array wide = resampled({8000, 16000}, clips, {.lengths = {samples, 5001}});
  for (const char* name : sweep({"whisper-80"}, {"nemo-80", "ast"})) {
    AnalysisOptions options = preset(name);
    options.input_sr = 8000;
    for (const std::optional<int64_t> pad_to :
         {std::optional<int64_t>(), std::optional<int64_t>(30'000)}) {
      const Array fused = analyze(options, clips, {.lengths = {samples, 5001}, .pad_to = pad_to});
      const Array apart =
          analyze(preset(name), wide, {.lengths = {2 * samples, 10'002}, .pad_to = pad_to});
      // The two plans cut at other frames, so their means agree only to a preset's stated accuracy.
      const bool merges_means = GetParam() == "tight" && options.standardize && !pad_to;
      EXPECT_TRUE(merges_means ? near(fused, apart, 2e-5) : same_bits(fused, apart)) << name;
    }
  }
}

TEST(ResampleOptionsTest, MemoryDoesNotGrowWithTheReducedRatio) {
  const std::vector<float> signal(100'000);
  for (const ResampleOptions& options : {ResampleOptions{16001, 16000}, {9'999'991, 9'999'973}}) {
    const HeapMeter heap;
    const Resample plan(options);
    std::vector<float> out(plan.samples(std::ssize(signal)));
    plan.run(view(signal), view(out));
    EXPECT_LT(heap.peak(), 4 << 20);
  }
}

TEST(ResampleOptionsTest, RefusesABadRateByName) {
  const auto refuses = [](const ResampleOptions& options, std::string_view text) {
    return refused([&] { const Resample plan(options); }, text);
  };
  EXPECT_TRUE(refuses({0, 8000}, "orig_sr=0 must be a whole number"));
  EXPECT_TRUE(refuses({8000, 22050.5}, "target_sr=22050.5"));
  EXPECT_TRUE(refuses({std::nan(""), 8000}, "orig_sr=nan"));
  EXPECT_TRUE(refuses({1, 5000}, "within a factor of 4096"));
  EXPECT_TRUE(refused([] { const Analysis plan({.input_sr = -1}); }, "input_sr=-1"));
}

}  // namespace
}  // namespace hopsize::test
