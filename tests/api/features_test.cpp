// Filterbanks, logarithms, cepstra, statistics, presets and band levels.

#include <algorithm>
#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

/// A logarithm turns the error of a faint band, small beside its frame, into an error of its own.
constexpr double kLogOfNoise = 2e-6;
constexpr double kLogOfSpeech = 2e-5;

AnalysisOptions mel_options(const MelFilters& mel) {
  return {.sr = 16000,
          .framing = {.n_fft = 400, .hop_length = 160},
          .spectrum = Spectrum::power,
          .mel = mel,
          .layout = Layout::frames_last};
}

AnalysisOptions mfcc_options(const Cepstrum& cepstrum, std::optional<double> top_db) {
  AnalysisOptions options = mel_options({.n_mels = 40});
  options.log = {.base = LogBase::ten, .multiplier = 10, .floor = 1e-10, .top = top_db};
  options.cepstrum = cepstrum;
  return options;
}

/// Noise that fades by 120 dB, so that a clamp has work to do.
Samples fading_noise(std::int64_t samples, unsigned seed = 1) {
  Samples clip = noise({1, 1, samples}, seed).row(0, 0);
  for (std::int64_t n = 0; n < samples; ++n) {
    clip[n] = std::ldexp(clip[n], static_cast<int>(-20 * n / samples));
  }
  return clip;
}

class FeaturesTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const AnalysisOptions& options,
                                                   const Array& signal, double tolerance,
                                                   const Call& call = {}) const {
    return near(analyze(options, signal, call),
                reference::analyze(options, signal, call.lengths, call.pad_to), tolerance);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(FeaturesTest);

TEST_P(FeaturesTest, MelSpectrogramIsAccurateOnSpeech) {
  const Array clips = speech_clips(2, 20000);
  EXPECT_TRUE(matches({.spectrum = Spectrum::power, .mel = MelFilters{}}, clips, kSingle));
  const std::vector<MelFilters> banks =
      sweep<MelFilters>({{23, 100, 7000, MelScale::htk, MelNorm::slaney}},
                        {{1},
                         {80, 0, 8000, MelScale::slaney, MelNorm::none},
                         {40, 20, 7600, MelScale::kaldi},
                         {30, 0, 12000},
                         {600}});
  for (const MelFilters& mel : banks) {
    EXPECT_TRUE(matches(mel_options(mel), clips, kSingle)) << mel.n_mels << " mels";
  }
}

TEST_P(FeaturesTest, MelsFollowTransformsOfEveryKind) {
  for (const int n_fft : sweep({1103, 16384}, {6, 441, 4096, 65521, 65536})) {
    AnalysisOptions options = mel_options({.n_mels = 20});
    options.framing = {.n_fft = n_fft, .hop_length = n_fft / 2};
    EXPECT_TRUE(matches(options, speech_clips(1, 2 * n_fft + 100), kSingle)) << "n_fft " << n_fft;
  }
}

TEST_P(FeaturesTest, EmptyMelsKeepTheirRowsAndFiniteLogs) {
  AnalysisOptions options = mel_options({.scale = MelScale::htk, .norm = MelNorm::none});
  options.log = {.floor = 1e-10};
  const Array clips = noise({1, 1, 3000});
  const Array logs = analyze(options, clips);
  EXPECT_TRUE(near(logs, reference::analyze(options, clips), kLogOfNoise));
  EXPECT_NEAR(logs.at(0, 0, 5).real(), std::log(1e-10), 1e-5);
}

TEST_P(FeaturesTest, TakesAnyFilters) {
  const Samples everything = noise({1, 1, 33}).row(0, 0);
  const AnalysisOptions options = {
      .framing = {.n_fft = 64},
      .spectrum = Spectrum::power,
      .filters = {{32, {2}}, {0, everything}, {7, {}}, {3, {0, 0, 1, 0, -1, 0}}, {0, {1}}}};
  EXPECT_TRUE(matches(options, noise({1, 2, 900}), kSingle));
}

TEST_P(FeaturesTest, TakesEveryLogarithm) {
  const Array clips = from_rows({fading_noise(6000), scaled(fading_noise(6000, 2), 0x1p-6)});
  const std::vector<Logarithm> logs =
      sweep<Logarithm>({{LogBase::ten, 10, 1e-9, 1e-8, 35, -3, 7}}, {{.epsilon = 1e-3},
                                                                     {.floor = 1e-30},
                                                                     {.floor = 1e-10, .top = 0},
                                                                     {LogBase::ten, 20, 0, 1e-5}});
  for (const Logarithm& log : logs) {
    AnalysisOptions options = mel_options({.n_mels = 40});
    options.log = log;
    EXPECT_TRUE(matches(options, clips, kLogOfNoise)) << "floor " << log.floor;
  }
}

TEST_P(FeaturesTest, TakesLogarithmsOfBins) {
  for (const Layout layout : sweep({Layout::frames_first}, {Layout::frames_last})) {
    const AnalysisOptions options = {.framing = {.n_fft = 128},
                                     .spectrum = Spectrum::power,
                                     .log = Logarithm{.floor = 1e-10, .top = 15},
                                     .layout = layout};
    EXPECT_TRUE(matches(options, from_rows({fading_noise(3000)}), kLogOfNoise));
  }
}

TEST_P(FeaturesTest, GivesCepstra) {
  const Array clips = from_rows({fading_noise(9000), scaled(fading_noise(5000, 2), 0x1p-6)});
  const Call ragged = {.lengths = {9000, 5000}};
  EXPECT_TRUE(matches(mfcc_options({}, 80), clips, kLogOfNoise, ragged));
  EXPECT_TRUE(matches(mfcc_options({13, false, 22}, std::nullopt), clips, kLogOfNoise, ragged));
  for (const Cepstrum& cepstrum : sweep<Cepstrum>({}, {{1}, {40, true, 5}})) {
    EXPECT_TRUE(matches(mfcc_options(cepstrum, 30), clips, kLogOfNoise, ragged));
  }
}

TEST_P(FeaturesTest, StandardizesEachClipsOwnFrames) {
  const Array clips = from_rows({fading_noise(9000), fading_noise(3000, 2)});
  const Call ragged = {.lengths = {9000, 3000}};
  AnalysisOptions options = mfcc_options({.n_mfcc = 13}, std::nullopt);
  options.standardize = {.ddof = 0, .variance_epsilon = 0.5, .deviation_epsilon = 0.25};
  EXPECT_TRUE(matches(options, clips, kLogOfSpeech, ragged));
  if (thorough()) {
    const AnalysisOptions of_bins = {
        .framing = {.n_fft = 64}, .spectrum = Spectrum::power, .standardize = Standardization{}};
    EXPECT_TRUE(matches(of_bins, clips, kSingle, ragged));
    AnalysisOptions of_mels = mel_options({.n_mels = 40});
    of_mels.standardize = Standardization{};
    EXPECT_TRUE(matches(of_mels, clips, kSingle, ragged));
  }
}

TEST_P(FeaturesTest, PresetsAreAccurateOnSpeech) {
  const Samples clip = speech(48000);
  for (const std::string& name : reference::stated_presets()) {
    EXPECT_TRUE(near(analyze(preset(name), from_rows({clip})), reference::features(name, clip),
                     kLogOfSpeech))
        << name;
  }
}

TEST_P(FeaturesTest, PresetsFrameShortClipsWithoutReadingOutsideThem) {
  const Placement unguarded = {.in_buffer = true, .guard = 0};
  for (const std::string& name : reference::stated_presets()) {
    const Analysis plan(preset(name), device());
    const AnalysisOptions raw = unnormalized(preset(name));
    const Analysis raw_plan(raw, device());
    for (const int samples : {0, 1, 79, 80, 159, 160, 200, 201, 255, 256, 399, 400, 560, 961}) {
      const Array clip = noise({1, 1, samples});
      const Array expected = reference::features(name, clip.row(0, 0));
      const Array actual = run(plan, clip);
      ASSERT_EQ(actual.shape, expected.shape) << name << ", " << samples << " samples";
      EXPECT_TRUE(all_finite(actual)) << name << ", " << samples << " samples";
      EXPECT_TRUE(same_bits(run(plan, clip, {.in = unguarded, .out = unguarded}), actual));
      // One reflected sample is a constant, whose upper bands hold only rounding noise.
      if (samples == 1) {
        continue;
      }
      // A few frames can lie closer together than their own errors, so those are not standardised.
      EXPECT_TRUE(preset(name).standardize && plan.frames(samples) <= 4
                      ? near(run(raw_plan, clip), reference::analyze(raw, clip), kLogOfSpeech)
                      : near(actual, expected, kLogOfSpeech))
          << name << ", " << samples << " samples";
    }
  }
}

TEST_P(FeaturesTest, RaggedClipsEqualTheirSingleResults) {
  const std::vector<std::int64_t> lengths = {4000, 9001, 0, 161, 8000, 1, 5121};
  Table rows;
  for (const std::int64_t length : lengths) {
    rows.push_back(scaled(speech(length, std::ssize(rows)), length == 8000 ? 0x1p-12 : 1));
  }
  for (const std::string& name : thorough() ? presets() : reference::stated_presets()) {
    const AnalysisOptions options = preset(name);
    const Analysis plan(options, device());
    const Array batch = run(plan, from_rows(rows), {.lengths = lengths});
    for (std::int64_t clip = 0; clip < std::ssize(rows); ++clip) {
      const Array single = run(plan, from_rows({rows[clip]}));
      EXPECT_TRUE(same_bits(part(batch, {clip, 0, 0}, single.shape), single))
          << name << ", clip " << clip;
      const int time = options.layout == Layout::frames_last ? 2 : 1;
      Shape origin = {clip, 0, 0};
      Shape rest = single.shape;
      origin[time] = single.shape[time];
      rest[time] = batch.shape[time] - single.shape[time];
      EXPECT_TRUE(same_bits(part(batch, origin, rest), Array{rest})) << name << ", clip " << clip;
    }
  }
}

TEST_P(FeaturesTest, PadToExtendsOrCutsEachClip) {
  const Table rows = {speech(5000), speech(7990, 1), speech(12000, 2), {}};
  for (const char* name : {"whisper-80", "nemo-legacy-80", "kaldi-fbank", "hifigan"}) {
    const Analysis plan(preset(name), device());
    Table resized = rows;
    for (Samples& row : resized) {
      row.resize(8000);
    }
    const Array padded =
        run(plan, from_rows(rows), {.lengths = {5000, 7990, 12000, 0}, .pad_to = 8000});
    const Array expected = run(plan, from_rows(resized));
    EXPECT_TRUE(near(padded, expected, 0)) << name;
    EXPECT_TRUE(near(run(plan, from_rows({rows[0]}), {.pad_to = 8000}), slab(expected, 0), 0))
        << name;
    EXPECT_TRUE(near(run(plan, from_rows({rows[2]}), {.pad_to = 8000}), slab(expected, 2), 0))
        << name;
    EXPECT_TRUE(near(run(plan, Array{{1, 1, 0}}, {.pad_to = 8000}), slab(expected, 3), 0)) << name;
  }
}

TEST_P(FeaturesTest, WhisperPadsToThirtySeconds) {
  Samples clip = speech(30000);
  const Array actual = analyze(preset("whisper-128"), from_rows({clip}), {.pad_to = 480000});
  clip.resize(480000);
  EXPECT_TRUE(near(actual, reference::features("whisper-128", clip), kLogOfSpeech));
}

TEST_P(FeaturesTest, AstCutsLongClips) {
  const Samples clip = speech(170000);
  EXPECT_TRUE(near(analyze(preset("ast"), from_rows({clip})), reference::features("ast", clip),
                   kLogOfSpeech));
}

TEST_P(FeaturesTest, OneFrameOrAConstantBandStandardizesToZero) {
  for (const char* name : {"nemo-80", "lfm2-audio"}) {
    const Analysis plan(preset(name), device());
    const Array one_frame = run(plan, speech_clips(1, 200));
    EXPECT_TRUE(near(one_frame, Array{one_frame.shape})) << name;
    for (const int samples : {480, 16000, 100000}) {
      const Array silence = run(plan, Array{{1, 1, samples}});
      EXPECT_TRUE(near(silence, Array{silence.shape})) << name << ", " << samples << " samples";
    }
  }
}

// The loudest frames come last, in another piece of the work than the frames that they clamp.
TEST_P(FeaturesTest, StatisticsCoverAllOfALongClip) {
  Samples clip = fading_noise(1200000);
  std::ranges::reverse(clip);
  const Array signal = from_rows({clip});
  AnalysisOptions clamped = mel_options({.n_mels = 8});
  clamped.framing = {.n_fft = 64, .hop_length = 64};
  clamped.log = {.floor = 1e-20, .top = 12};
  AnalysisOptions standardized = clamped;
  standardized.log->top.reset();
  standardized.standardize.emplace();
  for (const AnalysisOptions& options : {clamped, standardized}) {
    const Array on_host = analyze(options, signal);
    EXPECT_TRUE(near(on_host, reference::analyze(options, signal), kLogOfNoise));
    EXPECT_TRUE(same_bits(analyze(options, signal, {.in = kInBuffer, .out = kInBuffer}), on_host));
  }
}

// A GPU clamps by the maximum so far, and later goes back only to what came before the loudest.
TEST_P(FeaturesTest, TheLoudestFrameClampsItsClipWhereverItLies) {
  constexpr std::int64_t kSamples = 70000;
  Table rows;
  std::vector<std::int64_t> lengths;
  for (const std::int64_t loudest : {0, 16300, 16400, 40000, 69990}) {
    Samples& row = rows.emplace_back(fading_noise(kSamples, rows.size() + 1));
    row[loudest] = 64;
    lengths.push_back(loudest == 16400 ? 20000 : kSamples);
  }
  const Array signal = from_rows(rows);
  AnalysisOptions options = mel_options({.n_mels = 8});
  options.framing = {.n_fft = 64, .hop_length = 64};
  options.log = {.floor = 1e-20, .top = 12};
  for (const Layout layout : {Layout::frames_last, Layout::frames_first}) {
    options.layout = layout;
    const Array exact = reference::analyze(options, signal, lengths);
    EXPECT_TRUE(near(analyze(options, signal, {.lengths = lengths}), exact, kLogOfNoise));
    EXPECT_TRUE(
        near_in(DataType::float16,
                analyze(options, signal, {.out_type = DataType::float16, .lengths = lengths}),
                exact, kLogOfNoise));
  }
}

TEST_P(FeaturesTest, BandLevelsFollowTheirFormulas) {
  const Array clips = from_rows({speech(12000), Samples(12000)});
  for (const BandMeasure measure :
       {BandMeasure::dbfs, BandMeasure::magnitude, BandMeasure::magnitude_db}) {
    std::vector<BandOptions> cases = {{.sr = 16000, .measure = measure}};
    if (thorough()) {
      cases.push_back({.sr = 16000,
                       .edges = {100, 250, 500, 1000, 1001, 4000},
                       .measure = measure,
                       .floor_db = -50,
                       .framing = {.n_fft = 16001, .hop_length = 4000, .win_length = 800}});
    }
    for (const BandOptions& options : cases) {
      EXPECT_TRUE(
          near(analyze(band_levels(options), clips), reference::band_levels(options, clips)))
          << "measure " << static_cast<int>(measure) << ", n_fft " << options.framing.n_fft;
    }
  }
}

TEST_P(FeaturesTest, AFullScaleSineReadsZeroDecibels) {
  const Array levels = analyze(band_levels({.sr = 16000}), from_rows({sine(8000, 1000.3 / 16000)}));
  EXPECT_NEAR(levels.at(0, 1, 7).real(), 0, 1e-4);
  EXPECT_LT(levels.at(0, 0, 7).real(), -90);
  EXPECT_LT(levels.at(0, 2, 7).real(), -90);
}

TEST_P(FeaturesTest, PresetsFollowTheirFormulasInDoublePrecision) {
  const Samples clip = speech(6000);
  const Call call = {.in_type = DataType::float64};
  if (on_gpu()) {
    EXPECT_THROW(static_cast<void>(analyze(preset("whisper-80"), from_rows({clip}), call)),
                 std::invalid_argument);
    return;
  }
  for (const std::string& name : reference::stated_presets()) {
    EXPECT_TRUE(near(analyze(preset(name), from_rows({clip}), call),
                     reference::features(name, clip), 1e-11))
        << name;
  }
}

}  // namespace
}  // namespace hopsize::test
