// Devices that allow less than the kernels would like.

#include <gmock/gmock.h>

#include "gpu/gpu_engine.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/metered_driver.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class LimitsTest : public BackendTest {
 protected:
  /// Its driver allows each kernel only `kernel_threads`, and tells so only when it compiles one.
  [[nodiscard]] Device stand_in(const gpu::Limits& limits, int kernel_threads = 1024) {
    return Device(gpu::make_engine(metered(driver(), use_, kernel_threads), limits));
  }

  template <class Field>
  [[nodiscard]] gpu::Limits with(Field gpu::Limits::*field, std::type_identity_t<Field> value) {
    gpu::Limits changed = limits();
    changed.*field = value;
    return changed;
  }

  /// Each kernel whose threads are not a transform's, and each use of a transform.
  void expect_right_results(const Device& small) {
    const Array signal = noise({1, 2, 2500});
    const Logarithm clamped = {.floor = 1e-10, .top = 1};
    for (const AnalysisOptions& options : std::vector<AnalysisOptions>{
             {.log = clamped, .layout = Layout::frames_last},
             {.log = clamped, .layout = Layout::frames_first},
             {.log = clamped, .cepstrum = Cepstrum{.n_mfcc = 3}},
             {.standardize = Standardization{}, .layout = Layout::frames_first}}) {
      AnalysisOptions mel = options;
      mel.framing = {.n_fft = 32};
      mel.spectrum = Spectrum::power;
      mel.mel = MelFilters{.n_mels = 5};
      EXPECT_TRUE(near(run(Analysis(mel, small), signal), reference::analyze(mel, signal), 1e-5));
    }

    const SynthesisOptions inverse = {.n_fft = 32};
    const Array spectra = complex_noise({1, 40, 17});
    EXPECT_TRUE(
        near(run(Synthesis(inverse, small), spectra), reference::synthesize(inverse, spectra)));

    const Col2ImOptions overlap = {.kernel_size = 16, .stride = 8};
    const Array columns = noise({1, 50, 3 * 16});
    EXPECT_TRUE(near(run(Col2Im(overlap, small), columns, 3), reference::col2im(overlap, columns)));

    const Staged values(small, DataType::float32, signal, kInBuffer);
    const Staged levels(small, DataType::float32, signal.shape, kInBuffer);
    to_decibels(values.view(), levels.view(), {.absolute = true}, small);
    EXPECT_TRUE(near(levels.read(), reference::decibels({.absolute = true}, signal)));

    expect_right_averages(small);
  }

  void expect_right_averages(const Device& small) {
    const WelchOptions options = {.nperseg = 64};
    const Welch plan(options, small);
    const Array signal = noise({1, 1, 9000});
    const Array psd = reference::welch(options, signal);
    const Array whole = run(plan, signal);
    EXPECT_TRUE(near(whole, psd));
    EXPECT_TRUE(
        near(run(plan, reference::welch_spectra(options, signal), {.in_type = DataType::complex64}),
             psd));

    const Staged in(small, DataType::float32, signal, {});
    const Staged frequencies(small, DataType::float32, Shape{1, 1, 3}, {});
    const Staged powers(small, DataType::float32, Shape{1, 1, 3}, {});
    plan.run_peaks(in.view(), {frequencies.view(), powers.view()});
    EXPECT_EQ(frequencies.read().row(0, 0), reference::peaks(psd, 1.0 / 64, 3, {}).row(0, 0));

    WelchStream stream(options, small, {.memory = Memory::device});
    stream.push(Staged(small, DataType::float32, signal, {.in_buffer = true, .step = 2}).view());
    const Staged streamed(small, DataType::float32, psd.shape);
    stream.psd(streamed.view());
    EXPECT_TRUE(same_bits(streamed.read(), whole));
  }

  void expect_refusal(const Device& small, const AnalysisOptions& options, const char* pattern) {
    EXPECT_THAT(
        [&] {
          std::ignore = run(Analysis(options, small), noise({1, 1, 600}));
        },
        ::testing::ThrowsMessage<DeviceError>(::testing::ContainsRegex(pattern)));
  }

 private:
  DriverUse use_;
};
INSTANTIATE_TEST_SUITE_P(, LimitsTest, ::testing::Values("cuda", "webgpu"),
                         [](const auto& backend) { return backend.param; });

TEST_P(LimitsTest, FewThreadsInAGroup) {
  expect_right_results(stand_in(with(&gpu::Limits::max_threads, 12)));
}

TEST_P(LimitsTest, KernelsThatAreAllowedFewerThreadsThanTheDevice) {
  const gpu::Limits gpu_like = with(&gpu::Limits::short_code, false);
  // Saved shapes are chosen for the device's own limits.
  const auto shapes = [=](const auto& request) { return gpu::tile_shapes(request, gpu_like); };
  DriverUse use;
  expect_right_results(Device(gpu::make_engine(metered(driver(), use, 24), gpu_like, shapes)));
}

TEST_P(LimitsTest, WhatCannotFitIsRefusedByTheLimitsName) {
  expect_refusal(stand_in(with(&gpu::Limits::max_bindings, 4)), preset("whisper-80"),
                 "analyze needs [5-8] storage buffers, but .*:0 allows 4");
  expect_refusal(stand_in(with(&gpu::Limits::max_binding_bytes, 4096)),
                 {.framing = {.n_fft = 2048}, .spectrum = Spectrum::power, .mel = MelFilters{}},
                 "bytes in one buffer, but .*:0 allows 4096");
  const AnalysisOptions standardized = {.framing = {.n_fft = 4},
                                        .spectrum = Spectrum::power,
                                        .standardize = Standardization{},
                                        .layout = Layout::frames_first};
  expect_refusal(stand_in(with(&gpu::Limits::max_shared_bytes, 1024)), standardized,
                 "bytes of shared memory, but .*:0 allows 1024");
  expect_refusal(stand_in(limits(), 4), standardized, "8 threads in a group, but .*:0 allows 4");
}

}  // namespace
}  // namespace hopsize::test
