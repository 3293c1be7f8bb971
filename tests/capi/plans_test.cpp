// Each C function gives the bits of its C++ counterpart.

#include <gmock/gmock.h>

#include "capi/calls.hpp"
#include "support/backends.hpp"

namespace hopsize::test {
namespace {

using c::Floats;
using ::testing::HasSubstr;

/// Both calls fill an array of this shape.
void expect_same(const Shape& shape, const auto& in_c, const auto& in_cpp,
                 std::int32_t type = HOPSIZE_FLOAT32) {
  const Floats actual(shape, type);
  const Floats expected(shape, type);
  EXPECT_OK(in_c(actual));
  in_cpp(expected.view());
  EXPECT_EQ(actual.values, expected.values);
}

void expect_analysis(const hopsize_analysis* plan, const AnalysisOptions& options) {
  const Floats signal({1, 2, 5000});
  Shape shape = {};
  ASSERT_OK(hopsize_analysis_output_shape(plan, 2, 5000, shape.data()));
  expect_same(
      shape, [&](const auto& out) { return hopsize_analysis_run(plan, signal, out, nullptr); },
      [&](const View& out) { Analysis(options).run(signal.view(), out); },
      options.spectrum == Spectrum::complex ? HOPSIZE_COMPLEX64 : HOPSIZE_FLOAT32);
  double sample_rate = 0;
  EXPECT_OK(hopsize_analysis_sample_rate(plan, &sample_rate));
  EXPECT_EQ(sample_rate, options.input_sr.value_or(options.sr));
}

void expect_analysis(const char* preset, const hopsize_options* given,
                     const AnalysisOptions& options) {
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create(preset, given, nullptr, plan.place()));
  expect_analysis(plan, options);
}

TEST(CAnalysis, HasEveryPresetAndDefaultsToTheStft) {
  const char* const* names = nullptr;
  std::int64_t count = 0;
  ASSERT_OK(hopsize_presets(&names, &count));
  EXPECT_EQ(std::vector<std::string>(names, names + count), presets());
  for (const char* name : std::span(names, count)) {
    expect_analysis(name, nullptr, preset(name));
  }
  expect_analysis(nullptr, nullptr, {});
}

TEST(CAnalysis, OptionsChangeAPresetInAnyOrder) {
  AnalysisOptions options = preset("whisper-80");
  options.framing.window = {.shape = WindowShape::kaiser, .periodic = false, .beta = 6.5};
  options.framing.hop_length.reset();
  options.mel->n_mels = 40;
  options.mel->norm = MelNorm::none;
  options.log->top.reset();
  options.cepstrum = {.n_mfcc = 13, .orthonormal = false};
  options.standardize = {.ddof = 0};
  expect_analysis("whisper-80",
                  c::Options{{"ddof", 0},
                             {"kaiser_beta", 6.5},
                             {"window", "kaiser_symmetric"},
                             {"hop_length", "none"},
                             {"n_mels", 7},
                             {"n_mels", 40},
                             {"mel_norm", "none"},
                             {"log_top", "none"},
                             {"orthonormal", 0},
                             {"n_mfcc", 13},
                             {"standardize", 1}},
                  options);
}

TEST(CAnalysis, CopiesAWindowAndFilters) {
  const c::Options given = {
      {"n_fft", 4}, {"window", std::vector<double>{1, 2, 3, 4}}, {"spectrum", "power"}};
  std::array<double, 6> weights = {1, 2, 0, 0, 3, 4};
  ASSERT_OK(hopsize_options_set_matrix(given, "filters", weights.data(), 2, 3));
  weights = {};
  expect_analysis(nullptr, given,
                  {.framing = {.n_fft = 4, .window = {.values = {1, 2, 3, 4}}},
                   .spectrum = Spectrum::power,
                   .filters = {{0, {1, 2}}, {1, {3, 4}}}});
}

TEST(CAnalysis, ResamplesItsInput) {
  AnalysisOptions options = preset("whisper-80");
  options.input_sr = 8000;
  c::Analysis plan;
  ASSERT_OK(
      hopsize_analysis_create("whisper-80", c::Options{{"input_sr", 8000}}, nullptr, plan.place()));
  expect_analysis(plan, options);
  Shape shape = {};
  ASSERT_OK(hopsize_analysis_padded_shape(plan, 2, 480000, shape.data()));
  EXPECT_EQ(shape, (Shape{2, 80, 3000}));
}

TEST(CResample, TakesLengths) {
  c::Resample plan;
  ASSERT_OK(
      hopsize_resample_create(c::Options{{"orig_sr", 3}, {"target_sr", 2}}, nullptr, plan.place()));
  std::int64_t samples = 0;
  ASSERT_OK(hopsize_resample_samples(plan, 1000, &samples));
  EXPECT_EQ(samples, 667);
  const Floats signal({1, 2, 1000});
  const std::array<std::int64_t, 2> lengths = {1000, 10};
  expect_same(
      {1, 2, samples},
      [&](const auto& out) {
        return hopsize_resample_run(plan, signal, lengths.data(), out, nullptr);
      },
      [&](const View& out) {
        Resample({3, 2}).run(signal.view(), out, lengths);
      });
}

TEST(CAnalysis, MeasuresBands) {
  const std::vector<double> edges = {0, 500, 4000};
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create_bands(c::Options{{"sr", 8000}, {"edges", edges}}, nullptr,
                                          plan.place()));
  expect_analysis(plan, band_levels({.sr = 8000, .edges = edges}));
}

TEST(CAnalysis, TakesLengthsPaddingAndStrides) {
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create("nemo-80", nullptr, nullptr, plan.place()));
  std::int64_t frames = 0;
  ASSERT_OK(hopsize_analysis_frames(plan, 1600, &frames));
  EXPECT_EQ(frames, 10);
  std::vector<std::int16_t> pcm(4001);
  std::ranges::generate(pcm, [n = 0]() mutable { return n = (n * 75 + 74) % 32749; });
  const hopsize_array stereo = {pcm.data(), {1, 2, 2000},  {0, 1, 2},
                                2,          HOPSIZE_INT16, HOPSIZE_HOST};
  const std::array<std::int64_t, 2> lengths = {900, 2000};
  expect_same(
      {2, 80, 10},
      [&](const auto& out) {
        return hopsize_analysis_run_clips(plan, &stereo, lengths.data(), 1600, out, nullptr);
      },
      [&](const View& out) {
        Analysis(preset("nemo-80"))
            .run({&pcm[1], DataType::int16, {1, 2, 2000}, {0, 1, 2}}, out, {lengths, 1600});
      });
}

TEST(CAnalysis, ListsItsWarnings) {
  c::Analysis plan;
  ASSERT_OK(hopsize_analysis_create("whisper-128", c::Options{{"mel_scale", "htk"}}, nullptr,
                                    plan.place()));
  EXPECT_THAT(hopsize_analysis_warning(plan, 0), HasSubstr("fewer n_mels"));
  EXPECT_EQ(hopsize_analysis_warning(plan, 1), nullptr);
  EXPECT_EQ(hopsize_analysis_warning(plan, -1), nullptr);
}

TEST(CSynthesis, TakesComplexAndPolarSpectra) {
  c::Synthesis plan;
  ASSERT_OK(hopsize_synthesis_create(c::Options{{"n_fft", 20}, {"padding", "same"}}, nullptr,
                                     plan.place()));
  const Synthesis expected({.n_fft = 20, .padding = Padding::same});
  std::int64_t samples = 0;
  ASSERT_OK(hopsize_synthesis_samples(plan, 30, &samples));
  EXPECT_EQ(samples, 150);
  const Floats spectra({2, 30, 11}, HOPSIZE_COMPLEX64);
  expect_same(
      {1, 2, 150},
      [&](const auto& out) { return hopsize_synthesis_run(plan, spectra, out, nullptr); },
      [&](const View& out) { expected.run(spectra.view(), out); });
  const Floats magnitude({2, 30, 11});
  Floats phase({2, 30, 11});
  std::ranges::reverse(phase.values);
  expect_same(
      {1, 2, 150},
      [&](const auto& out) {
        return hopsize_synthesis_run_polar(plan, magnitude, HOPSIZE_LOG, phase, out, nullptr);
      },
      [&](const View& out) {
        expected.run_polar(magnitude.view(), phase.view(), out, MagnitudeScale::log);
      });
}

TEST(CCol2Im, AddsColumns) {
  c::Col2Im plan;
  ASSERT_OK(hopsize_col2im_create(
      c::Options{{"kernel_size", 4}, {"stride", 2}, {"padding_left", 1}}, nullptr, plan.place()));
  std::int64_t samples = 0;
  ASSERT_OK(hopsize_col2im_samples(plan, 7, &samples));
  EXPECT_EQ(samples, 15);
  const Floats columns({2, 7, 12});
  expect_same(
      {2, 3, 15}, [&](const auto& out) { return hopsize_col2im_run(plan, columns, out, nullptr); },
      [&](const View& out) {
        Col2Im({.kernel_size = 4, .stride = 2, .padding_left = 1}).run(columns.view(), out);
      });
}

TEST(CWelch, GivesDensitiesAndPeaks) {
  c::Welch plan;
  ASSERT_OK(hopsize_welch_create(c::Options{{"fs", 360}, {"nperseg", 64}}, nullptr, plan.place()));
  const Welch expected({.fs = 360, .nperseg = 64});
  const double* hertz = nullptr;
  std::int64_t bins = 0;
  ASSERT_OK(hopsize_welch_frequencies(plan, &hertz, &bins));
  EXPECT_EQ(std::vector(hertz, hertz + bins), expected.frequencies());
  const Floats signal({1, 2, 3000});
  expect_same(
      {1, 2, 33}, [&](const auto& out) { return hopsize_welch_run(plan, signal, out, nullptr); },
      [&](const View& out) { expected.run(signal.view(), out); });
  const Floats real({2, 9, 33});
  Floats imaginary({2, 9, 33});
  std::ranges::reverse(imaginary.values);
  expect_same(
      {1, 2, 33},
      [&](const auto& out) { return hopsize_welch_run_split(plan, real, imaginary, out, nullptr); },
      [&](const View& out) { expected.run_split(real.view(), imaginary.view(), out); });
  const Floats powers({1, 2, 3});
  const Floats expected_powers({1, 2, 3});
  expect_same(
      {1, 2, 3},
      [&](const auto& out) {
        return hopsize_welch_run_peaks(plan, c::Options{{"mode", "bins"}}, signal, out, powers,
                                       nullptr);
      },
      [&](const View& out) {
        expected.run_peaks(signal.view(), {out, expected_powers.view()}, {.mode = PeakMode::bins});
      });
  EXPECT_EQ(powers.values, expected_powers.values);
}

TEST(CRealFft, TransformsBothWays) {
  c::RealFft plan;
  ASSERT_OK(hopsize_real_fft_create(17, nullptr, plan.place()));
  const Floats signal({1, 3, 17});
  const Floats spectra({1, 3, 9}, HOPSIZE_COMPLEX64);
  expect_same(
      {1, 3, 9},
      [&](const auto& out) { return hopsize_real_fft_forward(plan, signal, out, nullptr); },
      [&](const View& out) { RealFft(17).forward(signal.view(), out); }, HOPSIZE_COMPLEX64);
  expect_same(
      {1, 3, 17},
      [&](const auto& out) { return hopsize_real_fft_inverse(plan, spectra, out, nullptr); },
      [&](const View& out) { RealFft(17).inverse(spectra.view(), out); });
}

TEST(CDecibels, TakeTheirOptions) {
  const Floats values({1, 2, 300});
  const c::Options options = {{"ref", "none"}, {"top_db", 20}, {"absolute", 1}};
  expect_same(
      {1, 2, 300},
      [&](const auto& out) { return hopsize_to_decibels(options, nullptr, values, out, nullptr); },
      [&](const View& out) {
        to_decibels(values.view(), out, {.ref = {}, .top_db = 20, .absolute = true});
      });
}

TEST(CDevices, AreListedAsInCpp) {
  const hopsize_device_info* listed = nullptr;
  std::int64_t count = 0;
  ASSERT_OK(hopsize_devices(&listed, &count));
  ASSERT_EQ(count, std::ssize(devices()));
  for (const DeviceInfo& device : devices()) {
    EXPECT_EQ(listed->name, device.name);
    EXPECT_EQ(listed->description, device.description);
    EXPECT_EQ(listed++->usable, device.usable);
  }
}

class CBuffers : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(, CBuffers,
                         ::testing::Values(backend_names()[0], "cuda", "opencl", "vulkan",
                                           "webgpu"),
                         [](const auto& backend) { return backend.param; });

TEST_P(CBuffers, HoldInputAndResultAndOutliveTheirDevice) {
  c::Device opened;
  c::RealFft plan;
  c::Buffer in;
  c::Buffer out;
  const Floats signal({1, 50, 16});
  ASSERT_OK(hopsize_device_create(device().name().c_str(), opened.place()));
  ASSERT_OK(hopsize_real_fft_create(16, opened, plan.place()));
  ASSERT_OK(hopsize_buffer_create(opened, HOPSIZE_FLOAT32, Shape{1, 50, 16}.data(), in.place()));
  ASSERT_OK(hopsize_buffer_create(opened, HOPSIZE_COMPLEX64, Shape{1, 50, 9}.data(), out.place()));
  opened.place();
  EXPECT_EQ(hopsize_buffer_array(in)->memory, on_gpu() ? HOPSIZE_DEVICE : HOPSIZE_HOST);
  ASSERT_OK(hopsize_buffer_upload(in, signal.values.data(), signal.bytes()));
  ASSERT_OK(
      hopsize_real_fft_forward(plan, hopsize_buffer_array(in), hopsize_buffer_array(out), nullptr));
  expect_same(
      {1, 50, 9},
      [&](const Floats& to) { return hopsize_buffer_download(out, to.view().data, to.bytes()); },
      [&](const View& to) { RealFft(16, device()).forward(signal.view(), to); }, HOPSIZE_COMPLEX64);
}

}  // namespace
}  // namespace hopsize::test
