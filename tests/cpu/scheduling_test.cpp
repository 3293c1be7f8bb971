// Jobs large enough to be cut in every way that the engine knows, on every SIMD target.

#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "cpu/cpu_engine.hpp"
#include "hopsize/hopsize.hpp"

namespace hopsize {
namespace {

/// Noise whose level swells and fades, so that a clip's statistics depend on all of it.
std::vector<float> noise(std::int64_t count) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same in every run.
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> samples(count);
  for (std::int64_t index = 0; index < count; ++index) {
    const float level = static_cast<float>(index % 70001) / 70001;
    samples[index] = uniform(random) * level * level * level * level;
  }
  return samples;
}

bool same_bits(const float* a, const float* b, std::size_t count) {
  return std::memcmp(a, b, count * sizeof(float)) == 0;
}

class Scheduling : public testing::TestWithParam<std::string> {
 protected:
  /// run(out, how) must fill an array of this shape with the same bits on any number of threads.
  template <class Run>
  static std::vector<float> on_any_threads(const Shape& shape, const Run& run) {
    std::vector<float> alone(element_count(shape), -1);
    run(view(alone, shape), RunOptions{.threads = 1});
    for (const int threads : {2, 7}) {
      std::vector<float> shared(alone.size(), -2);
      run(view(shared, shape), RunOptions{.threads = threads});
      EXPECT_TRUE(same_bits(alone.data(), shared.data(), alone.size())) << threads << " threads";
    }
    return alone;
  }

  const Device device{cpu::make_engine(GetParam())};
};

TEST_P(Scheduling, FeaturesHaveTheSameBitsOnAnyThreadsAndInAnyBatch) {
  constexpr std::int64_t kClips = 9;
  constexpr std::int64_t kSamples = 90000;
  const std::vector<float> samples = noise(kClips * kSamples);
  AnalysisOptions mfcc = preset("whisper-80");
  mfcc.cepstrum = Cepstrum{};
  for (const AnalysisOptions& options :
       {preset("whisper-128"), preset("nemo-80"), preset("kaldi-fbank"), mfcc}) {
    const Analysis analysis(options, device);
    const auto features = [&](std::int64_t clips) {
      const ConstView signal{samples.data(), DataType::float32, {1, clips, kSamples}};
      return on_any_threads(
          analysis.output_shape(clips, kSamples),
          [&](const View& out, const RunOptions& how) { analysis.run(signal, out, {}, how); });
    };
    const std::vector<float> two = features(2);
    EXPECT_TRUE(same_bits(two.data(), features(kClips).data(), two.size()));
  }
}

TEST_P(Scheduling, AClipTooLongToHoldIsComputedAgain) {
  // 65 bins of this many frames pass the scratch limit, and fill every slot more than once.
  const std::vector<float> samples = noise(40000);
  AnalysisOptions options{.framing = {.n_fft = 128, .hop_length = 1},
                          .spectrum = Spectrum::power,
                          .log = Logarithm{.floor = 1e-30, .top = 8}};
  const auto features = [&] {
    const Analysis analysis(options, device);
    return on_any_threads(
        analysis.output_shape(1, std::ssize(samples)),
        [&](const View& out, const RunOptions& how) { analysis.run(view(samples), out, {}, how); });
  };
  const std::vector<float> levels = features();
  options.cepstrum = Cepstrum{.n_mfcc = 1, .orthonormal = false};
  const std::vector<float> cepstrum = features();
  for (std::size_t frame = 0; frame < cepstrum.size(); ++frame) {
    const double sum = std::accumulate(&levels[frame * 65], &levels[frame * 65] + 65, 0.0);
    ASSERT_NEAR(cepstrum[frame], 2 * sum, 1e-3) << "frame " << frame;
  }
}

TEST_P(Scheduling, WelchHasTheSameBitsOnAnyThreadsAndInAnyBatch) {
  const std::vector<float> samples = noise(1 << 20);
  const Welch welch({.nperseg = 64}, device);
  for (const std::int64_t length : {128, 2048, 1 << 20}) {
    const auto psd = [&](std::int64_t clips) {
      const ConstView signal{samples.data(), DataType::float32, {1, clips, length}};
      return on_any_threads({1, clips, 33}, [&](const View& out, const RunOptions& how) {
        welch.run(signal, out, how);
      });
    };
    EXPECT_TRUE(same_bits(psd(1).data(), psd(std::ssize(samples) / length).data(), 33));
  }
}

TEST_P(Scheduling, SynthesisHasTheSameBitsOnAnyThreads) {
  const std::vector<float> parts = noise(1 << 20);
  for (const auto& [n_fft, hop] : {std::pair{1024, 256}, {20, 5}, {400, 3}}) {
    const Synthesis synthesis({.n_fft = n_fft, .hop_length = hop}, device);
    const std::int64_t frames = std::ssize(parts) / (n_fft + 2);
    const ConstView spectra{parts.data(), DataType::complex64, {1, frames, n_fft / 2 + 1}};
    on_any_threads(
        {1, 1, synthesis.samples(frames) + n_fft},
        [&](const View& out, const RunOptions& how) { synthesis.run(spectra, out, how); });
  }
}

TEST_P(Scheduling, Col2ImAndDecibelsHaveTheSameBitsOnAnyThreads) {
  const std::vector<float> values = noise(1 << 20);
  for (const int dilation : {1, 3}) {
    const Col2Im col2im({.kernel_size = 16, .stride = 8, .dilation = dilation}, device);
    on_any_threads({1, 64, col2im.samples(1024)}, [&](const View& out, const RunOptions& how) {
      col2im.run(view(values, {1, 1024, 1024}), out, how);
    });
  }
  on_any_threads({1, 2, 1 << 19}, [&](const View& out, const RunOptions& how) {
    to_decibels(view(values, out.shape), out, {.ref = {}}, device, how);
  });
}

INSTANTIATE_TEST_SUITE_P(Targets, Scheduling, testing::ValuesIn(cpu::simd_targets()),
                         [](const auto& target) { return target.param; });

TEST(SimdTargets, AnAbsentOneIsRefusedByName) {
  EXPECT_THAT([] { cpu::make_engine("MMX"); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("MMX")));
}

}  // namespace
}  // namespace hopsize
