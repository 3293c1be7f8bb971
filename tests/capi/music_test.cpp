// Constant-Q bins, chroma and the tuning from C and C++. The Python tests compare with librosa.

#include "capi/calls.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using ConstantQTest = BackendTest;
HOPSIZE_SUITE_ON_EVERY_BACKEND(ConstantQTest);

AnalysisOptions three_octaves() {
  return {.sr = 16000,
          .framing = {.hop_length = 64, .pad_mode = PadMode::reflect},
          .constant_q = ConstantQ{.n_bins = 30, .fmin = 100}};
}

// The device "tight" cuts these into pieces.
TEST_P(ConstantQTest, LongClipsMatchDoublePrecision) {
  const Array signal = speech_clips(2, 150'001);
  const Analysis exact(three_octaves());
  const Staged in(Device(), DataType::float64, signal);
  const Staged out(Device(), DataType::complex128, exact.output_shape(2, 150'001));
  exact.run(in.view(), out.view());
  EXPECT_TRUE(near(analyze(three_octaves(), signal), out.read()));
}

TEST_P(ConstantQTest, EachClipEndsAtItsOwnLength) {
  const Table clips = {speech(9001), speech(1, 1), speech(30'002, 2)};
  const Array batch = analyze(three_octaves(), from_rows(clips), {.lengths = {9001, 1, 30'002}});
  for (int clip = 0; clip < 3; ++clip) {
    Array alone = analyze(three_octaves(), from_rows({clips[clip]}));
    alone.shape[1] = batch.shape[1];
    alone.values.resize(element_count(alone.shape));
    EXPECT_TRUE(same_bits(slab(batch, clip), alone)) << "clip " << clip;
  }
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
