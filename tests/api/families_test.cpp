// Each family of GPU kernels once, on little input. A software GPU gets shorter kernels than a card
// does, so this suite is what runs a card's own there, and what Oclgrind checks for races.

#include "gpu/gpu_engine.hpp"
#include "gpu/print/print.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/metered_driver.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

#ifdef HOPSIZE_WITH_CUDA
#include "gpu/drivers/cuda/nvrtc.hpp"
#endif

namespace hopsize::test {
namespace {

constexpr double kNoiseInLogs = 2e-6;

class FamiliesTest : public BackendTest {
 protected:
  [[nodiscard]] Device recording() {
    gpu::Limits held = limits();
    held.max_shared_bytes = std::min(held.max_shared_bytes, shared_bytes);
    return Device(gpu::make_engine(metered(driver(), use_), held));
  }

  int shared_bytes = 1 << 30;

  void expect_analysis(const AnalysisOptions& options, std::int64_t samples, double tolerance) {
    const Array signal = noise({1, 1, samples});
    const Call call = {.out_type = options.spectrum == Spectrum::complex ? DataType::complex64
                                                                         : DataType::float32};
    EXPECT_TRUE(near(run(Analysis(options, recording()), signal, call),
                     reference::analyze(options, signal), tolerance));
  }

  void expect_synthesis(const SynthesisOptions& options, std::int64_t frames) {
    const Array spectra = complex_noise({1, frames, options.n_fft / 2 + 1});
    EXPECT_TRUE(near(run(Synthesis(options, recording()), spectra),
                     reference::synthesize(options, spectra)));
  }

  /// NVRTC needs no card, so the kernels that just ran elsewhere are compiled for one too.
  void TearDown() override {
#ifdef HOPSIZE_WITH_CUDA
    if (GetParam() == "hopper" && flag("HOPSIZE_TEST_NVRTC")) {
      for (const gpu::ir::Kernel& kernel : use_.kernels) {
        EXPECT_FALSE(gpu::Nvrtc(90).compile(print(kernel, gpu::Language::cuda, limits())).empty());
      }
    }
#endif
  }

 private:
  DriverUse use_;
};
INSTANTIATE_TEST_SUITE_P(, FamiliesTest, ::testing::Values("cuda", "hopper", "tight"),
                         [](const auto& backend) { return backend.param; });

TEST_P(FamiliesTest, UnrolledFiltersAndTheClamp) {
  expect_analysis(preset("whisper-80"), 6000, kNoiseInLogs);
}

TEST_P(FamiliesTest, TrendsAndFrameEmphasis) {
  expect_analysis(preset("kaldi-fbank"), 1500, 10 * kNoiseInLogs);
}

TEST_P(FamiliesTest, SplitFiltersAndStandardization) {
  expect_analysis({.framing = {.n_fft = 256},
                   .spectrum = Spectrum::power,
                   .mel = MelFilters{.n_mels = 5},
                   .standardize = Standardization{}},
                  1000, 10 * kSingle);
}

TEST_P(FamiliesTest, ThreePasses) { expect_analysis({.framing = {.n_fft = 4096}}, 1500, kSingle); }

TEST_P(FamiliesTest, TableFiltersAndTheCepstrum) {
  expect_analysis({.spectrum = Spectrum::power,
                   .mel = MelFilters{},
                   .log = Logarithm{.floor = 1e-10, .top = 3},
                   .cepstrum = Cepstrum{},
                   .layout = Layout::frames_last},
                  1500, kNoiseInLogs);
}

TEST_P(FamiliesTest, Spectra) { expect_analysis({.framing = {.n_fft = 96}}, 600, kSingle); }

TEST_P(FamiliesTest, Convolution) {
  expect_analysis({.framing = {.n_fft = 131}}, 100, kSingle);
  expect_synthesis({.n_fft = 131}, 6);
}

TEST_P(FamiliesTest, OverlapAddByPhase) { expect_synthesis({.n_fft = 256}, 70); }

TEST_P(FamiliesTest, OverlapAddBySample) { expect_synthesis({.n_fft = 20, .hop_length = 5}, 80); }

TEST_P(FamiliesTest, PolarSpectra) {
  const SynthesisOptions options = {.n_fft = 64};
  const Array values = noise({1, 20, 33});
  const Array spectra = mapped(values, [](Complex x) { return std::exp(x * Complex(1, 1)); });
  const Array expected = reference::synthesize(options, spectra);
  const Staged in(device(), DataType::float32, values);
  const Staged out(device(), DataType::float32, expected.shape);
  Synthesis(options, recording()).run_polar(in.view(), in.view(), out.view(), MagnitudeScale::log);
  EXPECT_TRUE(near(out.read(), expected));
}

TEST_P(FamiliesTest, WelchAndPeaks) {
  const WelchOptions options = {.nperseg = 64, .detrend = Detrend::linear};
  const Welch plan(options, recording());
  const Array signal = noise({1, 1, 5000});
  const Array psd = reference::welch(options, signal);
  EXPECT_TRUE(near(run(plan, signal), psd));
  EXPECT_TRUE(near(
      run(plan, reference::welch_spectra(options, signal), {.in_type = DataType::complex64}), psd));

  const Staged in(device(), DataType::float32, signal, {});
  const Staged frequencies(device(), DataType::float32, Shape{1, 1, 3}, {});
  const Staged powers(device(), DataType::float32, Shape{1, 1, 3}, {});
  plan.run_peaks(in.view(), {frequencies.view(), powers.view()});
  EXPECT_EQ(frequencies.read().row(0, 0), reference::peaks(psd, 1.0 / 64, 3, {}).row(0, 0));
}

TEST_P(FamiliesTest, LargePrimesInColumnsAndRows) {
  // 31 has an odd number of cosine sums, and 29 and 37 an even one.
  for (const int n_fft : {2 * 31, 29 * 37}) {
    expect_analysis({.framing = {.n_fft = n_fft, .hop_length = n_fft}}, n_fft, kSingle);
    expect_synthesis({n_fft, n_fft / 2}, 2);
  }
}

TEST_P(FamiliesTest, RowsThatOutgrowSharedMemory) {
  shared_bytes = 1 << 10;
  for (const int n_fft : {600, 131}) {
    expect_analysis({.framing = {.n_fft = n_fft, .hop_length = n_fft}}, n_fft, kSingle);
    expect_synthesis({n_fft, n_fft / 2}, 2);
  }
}

TEST_P(FamiliesTest, EachRowAsAConvolution) {
  // The rows of the first fit together, and those of the second two at a time.
  shared_bytes = 6 << 10;
  for (const int n_fft : {3 * 179, 8 * 167}) {
    expect_analysis({.framing = {.n_fft = n_fft, .hop_length = n_fft}}, n_fft, kSingle);
    expect_synthesis({n_fft, n_fft / 2}, 2);
  }
}

TEST_P(FamiliesTest, AConvolutionInPartsOfEightLines) {
  shared_bytes = 17 << 10;
  expect_analysis({.framing = {.n_fft = 2729, .hop_length = 2729}}, 2729, kSingle);
}

TEST_P(FamiliesTest, SumsPastTheLastFrame) {
  for (const int hop : {1, 20}) {
    expect_synthesis(
        {.n_fft = 64, .hop_length = hop, .window = hamming(), .padding = Padding::none}, 2);
  }
}

TEST_P(FamiliesTest, SumsThatOutgrowSharedMemory) {
  shared_bytes = 3 << 10;
  expect_synthesis({512, 128}, 9);
  const WelchOptions options = {.nperseg = 512};
  const Array signal = noise({1, 1, 1500});
  EXPECT_TRUE(near(run(Welch(options, recording()), signal), reference::welch(options, signal)));
}

TEST_P(FamiliesTest, LevelFiltersInRegisters) {
  for (const int n_fft : {45, 256}) {
    expect_analysis(band_levels({.sr = 8000, .edges = {0, 500, 4000}, .framing = {n_fft, 100}}),
                    700, kNoiseInLogs);
  }
}

TEST_P(FamiliesTest, CopiesAndRunningTotals) {
  const WelchOptions options = {.nperseg = 16};
  WelchStream stream(options, recording(), {.memory = Memory::device});
  const Array signal = noise({1, 1, 2500});
  stream.push(Staged(device(), DataType::float32, signal, {.in_buffer = true, .step = 2}).view());
  const Staged psd(device(), DataType::float32, Shape{1, 1, 9});
  stream.psd(psd.view());
  EXPECT_TRUE(near(psd.read(), reference::welch(options, signal)));
}

TEST_P(FamiliesTest, Col2Im) {
  const Col2ImOptions options = {.kernel_size = 16, .stride = 8};
  const Array columns = noise({1, 50, 3 * 16});
  EXPECT_TRUE(
      near(run(Col2Im(options, recording()), columns, 3), reference::col2im(options, columns)));
}

TEST_P(FamiliesTest, Decibels) {
  const DecibelOptions options = {.absolute = true};
  const Array values = noise({1, 2, 3000});
  const Staged in(device(), DataType::float32, values, {.in_buffer = true, .gap = 3});
  const Staged out(device(), DataType::float32, values.shape, kInBuffer);
  to_decibels(in.view(), out.view(), options, recording());
  EXPECT_TRUE(near(out.read(), reference::decibels(options, values)));
}

}  // namespace
}  // namespace hopsize::test
