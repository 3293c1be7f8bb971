// Constant-Q bins, chroma and the tuning from C and C++. The Python tests compare with librosa.

#include "capi/calls.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class MusicTest : public BackendTest {
 protected:
  void SetUp() override {
    if (!GetParam().starts_with("cpu") && GetParam() != "cuda" && GetParam() != "tight" &&
        !flag("HOPSIZE_TEST_THOROUGH")) {
      GTEST_SKIP() << "HOPSIZE_TEST_THOROUGH is not set";
    }
    BackendTest::SetUp();
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(MusicTest);
INSTANTIATE_TEST_SUITE_P(Card, MusicTest, ::testing::Values("hopper"),
                         [](const auto& backend) { return backend.param; });

AnalysisOptions three_octaves() {
  return {.sr = 16000,
          .framing = {.hop_length = 64, .pad_mode = PadMode::reflect},
          .constant_q = ConstantQ{.n_bins = 30, .fmin = 100}};
}

// The device "tight" cuts this into pieces.
TEST_P(MusicTest, ALongClipMatchesDoublePrecision) {
  const Array signal = speech_clips(1, 600'001);
  const Analysis exact(three_octaves());
  const Staged in(Device(), DataType::float64, signal);
  const Staged out(Device(), DataType::complex128, exact.output_shape(1, 600'001));
  exact.run(in.view(), out.view());
  EXPECT_TRUE(near(analyze(three_octaves(), signal), out.read()));
}

TEST_P(MusicTest, EachClipEndsAtItsOwnLength) {
  const Table clips = {speech(9001), speech(1, 1), speech(30'002, 2)};
  const Array batch = analyze(three_octaves(), from_rows(clips), {.lengths = {9001, 1, 30'002}});
  for (int clip = 0; clip < 3; ++clip) {
    Array alone = analyze(three_octaves(), from_rows({clips[clip]}));
    alone.shape[1] = batch.shape[1];
    alone.values.resize(element_count(alone.shape));
    EXPECT_TRUE(same_bits(slab(batch, clip), alone)) << "clip " << clip;
  }
}

TEST(CMusic, DescriptorsAndGriffinLim) {
  c::Floats signal({1, 1, 8192});
  std::ranges::copy(sine(8192, 0.125), signal.values.begin());
  c::Floats rows({1, 17, 2});
  c::Floats sizes({1, 17, 1025});
  const auto analyze_into = [&](c::Floats& out,
                                std::initializer_list<std::pair<const char*, int>> set) {
    c::Owned<hopsize_options, hopsize_options_destroy> options;
    c::Owned<hopsize_analysis, hopsize_analysis_destroy> plan;
    ASSERT_OK(hopsize_options_create(options.place()));
    ASSERT_OK(hopsize_options_set_string(options, "spectrum", "power"));
    for (const auto& [name, value] : set) {
      ASSERT_OK(hopsize_options_set_number(options, name, value));
    }
    ASSERT_OK(hopsize_analysis_create(nullptr, options, nullptr, plan.place()));
    ASSERT_OK(hopsize_analysis_run(plan, signal, out, nullptr));
  };
  analyze_into(sizes, {{"power", 1}});
  ASSERT_OK(hopsize_griffin_lim(nullptr, nullptr, sizes, 0, signal, nullptr));
  analyze_into(rows, {{"rms", 1}, {"spectral_centroid", 1}});
  EXPECT_NEAR(rows.values[16], std::sqrt(0.5), 0.1);
  EXPECT_NEAR(rows.values[17], 22050 / 8.0, 20);
}

TEST_P(MusicTest, LibrosasDefaultsMatchDoublePrecision) {
  if (!thorough()) {
    GTEST_SKIP() << "HOPSIZE_TEST_THOROUGH is not set";
  }
  const Array signal = speech_clips(2, 20'000);
  const Staged wide(Device(), DataType::float64, signal);
  for (const AnalysisOptions& options : std::vector<AnalysisOptions>{
           {.constant_q = ConstantQ{}},
           {.spectrum = Spectrum::power, .layout = Layout::frames_last, .chroma = Chroma{}},
           {.spectrum = Spectrum::power,
           .power = 1,
           .layout = Layout::frames_last,
           .constant_q = ConstantQ{.n_bins = 72, .bins_per_octave = 36, .fmin = 1000},
           .chroma = Chroma{.norm = 2}}}) {
    const Analysis exact(options);
    const Staged out(Device(), options.chroma ? DataType::float64 : DataType::complex128,
                     exact.output_shape(2, 20'000));
    exact.run(wide.view(), out.view());
    // A frame's norm scales up the rounding errors of faint bins, as a logarithm does.
    EXPECT_TRUE(near(analyze(options, signal), out.read(), options.chroma ? 2e-5 : kSingle));
  }
  const Staged narrow(device(), DataType::float32, signal, kInBuffer);
  const std::optional<double> tuning = TuningEstimator().run(wide.view());
  EXPECT_TRUE(tuning.has_value());
  EXPECT_EQ(TuningEstimator({}, device()).run(narrow.view()), tuning);
}

TEST(CMusic, ChromaInTheEstimatedTuning) {
  c::Floats signal({1, 1, 20'000});
  const Samples sharp_a = sine(20'000, 440 * std::exp2(0.25 / 12) / 22050);
  std::ranges::copy(sharp_a, signal.values.begin());
  c::Owned<hopsize_tuning, hopsize_tuning_destroy> estimator;
  ASSERT_OK(hopsize_tuning_create(nullptr, nullptr, estimator.place()));
  double tuning = 0;
  ASSERT_OK(hopsize_tuning_run(estimator, signal, &tuning, nullptr));
  EXPECT_NEAR(tuning, 0.25, 0.025);
  EXPECT_EQ(hopsize_tuning_run(estimator, signal, nullptr, nullptr), HOPSIZE_INVALID_ARGUMENT);

  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create(nullptr, nullptr, nullptr, plan.place()));
  const c::Floats spectra({1, 40, 1025}, HOPSIZE_COMPLEX64);
  ASSERT_OK(hopsize_analysis_run(plan, signal, spectra, nullptr));
  double of_spectra = 0;
  ASSERT_OK(hopsize_tuning_run_spectra(estimator, spectra, &of_spectra, nullptr));
  EXPECT_EQ(of_spectra, tuning);

  for (const bool is_constant_q : {false, true}) {
    const c::Options options = {{"spectrum", "power"}, {"n_chroma", 12}, {"tuning", tuning}};
    if (is_constant_q) {
      ASSERT_OK(hopsize_options_set_number(options, "n_bins", 84));
    }
    ASSERT_OK(hopsize_analysis_create(nullptr, options, nullptr, plan.place()));
    const c::Floats chroma({1, 40, 12});
    ASSERT_OK(hopsize_analysis_run(plan, signal, chroma, nullptr));
    EXPECT_EQ(chroma.values[20 * 12 + 9], 1);
    EXPECT_LT(chroma.values[20 * 12 + 3], 0.01);
  }
}

}  // namespace
}  // namespace hopsize::test
