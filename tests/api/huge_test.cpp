// Arrays of more than 2^31 elements. They take minutes and up to 9 GB of memory.

#include <cstdlib>
#include <memory>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

constexpr std::int64_t kHuge = std::int64_t{1} << 31;

/// Zeros on the host, whose pages cost nothing until they are written.
class HugeArray {
 public:
  HugeArray(DataType type, const Shape& shape)
      : memory_(std::calloc(element_count(shape), size_of(type)), std::free),
        view_{.data = memory_.get(), .type = type, .shape = shape} {}

  [[nodiscard]] const View& view() const { return view_; }

  void write_end(const Array& values) const {
    for (std::int64_t i = 0; i < std::ssize(values.values); ++i) {
      store_element(from_end(std::ssize(values.values) - i), view_.type, values.values[i]);
    }
  }

  [[nodiscard]] Array read_end(const Shape& shape) const {
    Array values{shape};
    for (std::int64_t i = 0; i < element_count(shape); ++i) {
      values.values[i] = load_element(from_end(element_count(shape) - i), view_.type);
    }
    return values;
  }

 private:
  [[nodiscard]] std::byte* from_end(std::int64_t elements) const {
    return static_cast<std::byte*>(view_.data) +
           (element_count(view_.shape) - elements) * size_of(view_.type);
  }

  std::unique_ptr<void, void (*)(void*)> memory_;
  View view_;
};

class HugeTest : public BackendTest {
 protected:
  void SetUp() override {
    if (!flag("HOPSIZE_TEST_HUGE")) {
      GTEST_SKIP() << "HOPSIZE_TEST_HUGE=1 runs it";
    }
    BackendTest::SetUp();
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(HugeTest);

TEST_P(HugeTest, AnalysisReadsTheFarEnd) {
  const AnalysisOptions options = {
      .framing = {.n_fft = 256, .hop_length = 4096, .pad_mode = PadMode::reflect},
      .spectrum = Spectrum::power};
  const Array end = speech_clips(1, 16384);
  const HugeArray signal(DataType::int16, {1, 1, kHuge + 16384});
  signal.write_end(end);
  const Analysis plan(options, device());
  const HugeArray out(DataType::float32, plan.output_shape(1, kHuge + 16384));
  plan.run(signal.view(), out.view());
  EXPECT_TRUE(near(out.read_end({1, 4, 129}),
                   part(reference::analyze(options, end), {0, 1, 0}, {1, 4, 129})));
}

TEST_P(HugeTest, AnalysisWritesTheFarEnd) {
  const AnalysisOptions options = {
      .framing = {.n_fft = 256, .hop_length = 1, .padding = Padding::none},
      .spectrum = Spectrum::none};
  const std::int64_t samples = kHuge / 256 + 1000;
  const Array end = speech_clips(1, 300);
  const HugeArray signal(DataType::float32, {1, 1, samples});
  signal.write_end(end);
  const Analysis plan(options, device());
  const HugeArray out(DataType::float16, plan.output_shape(1, samples));
  plan.run(signal.view(), out.view());
  EXPECT_TRUE(
      near_in(DataType::float16, out.read_end({1, 45, 256}), reference::analyze(options, end)));
}

TEST_P(HugeTest, ResamplingReadsTheFarEnd) {
  for (const ResampleOptions& options :
       {ResampleOptions{441, 160}, {16001, 2000, ResampleFilter::sinc_interp_hann}}) {
    // The end starts where the phases do, so it can be resampled alone.
    const auto period = static_cast<std::int64_t>(options.orig_sr);
    const Array end = speech_clips(1, 16384);
    const HugeArray signal(DataType::int16, {1, 1, (kHuge / period + 1) * period + 16384});
    signal.write_end(end);
    const Resample plan(options, device());
    const HugeArray out(DataType::float32, {1, 1, plan.samples(signal.view().shape[2])});
    plan.run(signal.view(), out.view());
    const Staged in(device(), DataType::int16, end);
    const Staged alone(device(), DataType::float32, Shape{1, 1, plan.samples(16384)});
    plan.run(in.view(), alone.view());
    EXPECT_TRUE(near(out.read_end(alone.view().shape), alone.read()));
  }
}

TEST_P(HugeTest, WelchCountsTheFarEnd) {
  const WelchOptions options = {.noverlap = 256 - 4096};
  const Array end = speech_clips(1, 256);
  const HugeArray signal(DataType::int16, {1, 1, kHuge + 256});
  signal.write_end(end);
  const Staged psd(device(), DataType::float32, Shape{1, 1, 129});
  Welch(options, device()).run(signal.view(), psd.view());
  constexpr std::int64_t kSegments = kHuge / 4096 + 1;
  constexpr double kFaceValue = 32768;
  EXPECT_TRUE(near(psd.read(), mapped(reference::welch(options, end), [](Complex x) {
                     return x * (kFaceValue * kFaceValue / kSegments);
                   })));
}

TEST_P(HugeTest, SynthesisWritesTheFarEnd) {
  const SynthesisOptions options = {.n_fft = 64,
                                    .hop_length = 64,
                                    .window = {.shape = WindowShape::boxcar},
                                    .padding = Padding::none};
  const Array end = complex_noise({1, 3, 33});
  const HugeArray spectra(DataType::complex64, {1, kHuge / 64 + 3, 33});
  spectra.write_end(end);
  const HugeArray out(DataType::float32, {1, 1, kHuge + 192});
  Synthesis(options, device()).run(spectra.view(), out.view());
  EXPECT_TRUE(near(out.read_end({1, 1, 192}), reference::synthesize(options, end)));
}

TEST_P(HugeTest, Col2ImWritesTheFarEnd) {
  const Col2ImOptions options = {.kernel_size = 4, .stride = 64};
  const std::int64_t steps = kHuge / 64 + 5;
  const Array end = rounded(noise({1, 5, 4}), DataType::float16);
  const HugeArray columns(DataType::float16, {1, steps, 4});
  columns.write_end(end);
  const Col2Im plan(options, device());
  const HugeArray out(DataType::float16, {1, 1, plan.samples(steps)});
  plan.run(columns.view(), out.view());
  EXPECT_TRUE(near(out.read_end({1, 1, plan.samples(5)}), reference::col2im(options, end), 0));
}

}  // namespace
}  // namespace hopsize::test
