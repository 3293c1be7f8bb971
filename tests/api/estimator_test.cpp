// What Python cannot reach: small devices, an H100's kernels, int16, and the memory that is taken.

#include "hopsize/estimator.hpp"

#include <numbers>

#include "gpu/gpu_engine.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/heap_meter.hpp"
#include "support/metered_driver.hpp"
#include "support/reference.hpp"
#include "support/refusal.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

/// From densities alone: conj(X) Y is the mean of |X + tY|^2 / t over the four powers t of i.
Array every_pair(const WelchOptions& options, const Array& signals) {
  const Array spectra = reference::welch_spectra(options, signals);
  const auto [channels, frames, bins] = spectra.shape;
  Array matrix{{1, 1, channels * channels * bins}};
  for (std::int64_t pair = 0; pair < channels * channels; ++pair) {
    for (const Complex turn : {Complex(1), Complex(-1), Complex(0, 1), Complex(0, -1)}) {
      Array sum = slab(spectra, pair / channels);
      for (std::int64_t cell = 0; cell < frames * bins; ++cell) {
        sum.values[cell] += turn * spectra.values[pair % channels * frames * bins + cell];
      }
      const Array psd = reference::welch_of_spectra(options, sum);
      for (std::int64_t bin = 0; bin < bins; ++bin) {
        matrix.values[pair * bins + bin] += psd.values[bin] / (4.0 * turn);
      }
    }
  }
  return matrix;
}

class EstimatorTest : public BackendTest {
 protected:
  [[nodiscard]] Array matrix(const EstimatorOptions& options, const Array& signals, DataType type,
                             const Placement& placement) const {
    const Estimator plan(options, device());
    const Shape shape = {1, 1,
                         signals.shape[1] * signals.shape[1] * std::ssize(plan.frequencies())};
    const Staged in(device(), type, signals, placement);
    const Staged out(device(), DataType::complex64, shape, placement);
    plan.run(in.view(), out.view());
    return out.read();
  }

  void expect_right_matrix(int nperseg, int channels, std::int64_t samples) const {
    const EstimatorOptions options = {
        .segments = {.nperseg = nperseg}, .estimate = Estimate::matrix, .channels = channels};
    const Array signals = noise({1, channels, samples});
    const Array whole = matrix(options, signals, DataType::float32, kInBuffer);
    EXPECT_TRUE(near(whole, every_pair(options.segments, signals))) << nperseg << " " << channels;

    EstimatorStream stream(options, device(), {.streams = channels});
    const Staged in(device(), DataType::float32, signals, {});
    const Staged out(device(), DataType::complex64, whole.shape, {});
    stream.push(in.view());
    stream.estimate(out.view());
    EXPECT_TRUE(same_bits(out.read(), whole)) << nperseg << " " << channels;
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(EstimatorTest);
INSTANTIATE_TEST_SUITE_P(Card, EstimatorTest, ::testing::Values("hopper"),
                         [](const auto& backend) { return backend.param; });

TEST_P(EstimatorTest, PairsAndMoreMatchTheFormulaAndTheirStreams) {
  expect_right_matrix(32, 2, 40000);
  if (thorough() || GetParam() == "tight") {
    expect_right_matrix(32, 5, 8000);
  }
  for (const int nperseg : sweep<int>({}, {2, 97, 256, 400, 510, 1024, 4096})) {
    expect_right_matrix(nperseg, 2, 20 * nperseg + 100);
  }
  if (thorough() && holds_the_largest_frames()) {
    expect_right_matrix(32768, 2, 20 * 32768 + 100);
  }
}

TEST_P(EstimatorTest, IntegersAreTakenAtFaceValue) {
  if (!thorough()) {
    GTEST_SKIP() << "HOPSIZE_TEST_THOROUGH runs this on a GPU";
  }
  const EstimatorOptions options = {.segments = {.nperseg = 32}, .estimate = Estimate::matrix};
  const Array signals =
      mapped(noise({1, 2, 999}), [](Complex x) { return std::round(x.real() * 30000); });
  // Arrays are staged as PCM.
  const Array pcm = mapped(signals, [](Complex x) { return x / 32768.0; });
  EXPECT_TRUE(
      near(matrix(options, pcm, DataType::int16, {}), every_pair(options.segments, signals)));
}

TEST_P(EstimatorTest, TheAnalyticSignalOfACosineInTheDevicesMemory) {
  Array turns{{1, 3, 30}};
  for (int cell = 0; cell < 90; ++cell) {
    const int cycles = cell / 30 + 1;
    turns.values[cell] = std::polar(1.0, 2 * std::numbers::pi * cycles * cell / 30);
  }
  const Array cosines = mapped(turns, [](Complex z) { return static_cast<float>(z.real()); });
  const Staged in(device(), DataType::float32, cosines, kInBuffer);
  const Staged out(device(), DataType::complex64, turns.shape, kInBuffer);
  Hilbert(30, device()).run(in.view(), out.view());
  EXPECT_TRUE(near(out.read(), turns));
}

TEST_P(EstimatorTest, MemoryDoesNotGrowWithTheLength) {
  DriverUse use;
  Device measured = device();
  if (on_gpu()) {
    gpu::Limits small = limits();
    small.max_binding_bytes = 1 << 16;
    measured = Device(gpu::make_engine(metered(driver(), use), small));
  }
  const Estimator plan({.segments = {.nperseg = 32}, .iq = true}, measured);
  std::vector<std::complex<float>> samples(100'000);
  std::vector<float> psd(32);
  plan.run(view(std::span(samples).first(10'000)), view(psd), kOnThisThread);
  const std::int64_t scratch_bytes = use.scratch_bytes;
  const HeapMeter heap;
  plan.run(view(samples), view(psd), kOnThisThread);
  EXPECT_EQ(on_gpu() ? use.scratch_bytes - scratch_bytes : heap.peak(), 0);
}

TEST(EstimatorRules, RefusalsNameTheRule) {
  std::vector<float> samples(900);
  std::vector<float> bins(129);
  const Estimator of_pair({.estimate = Estimate::coherence});
  EXPECT_TRUE(refused([&] { of_pair.run(view(samples), view(bins)); }, "2 for each clip"));
  const Estimator of_iq({.iq = true});
  EXPECT_TRUE(refused([&] { of_iq.run(view(samples), view(bins)); }, "x is real"));
  EXPECT_TRUE(refused([] { EstimatorStream({.average = Average::median}); }, "all segments"));
  EXPECT_TRUE(refused([] { Estimator({.estimate = Estimate::matrix, .average = Average::median}); },
                      "psd or csd"));
}

}  // namespace
}  // namespace hopsize::test
