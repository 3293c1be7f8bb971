// Each stage's adjoint, against differences of the forward plan in double precision.

#include "api/gradient.hpp"

#include <functional>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using detail::Plan;
using std::int64_t;

DataType type_of(const detail::Values& values, DataType real) {
  return values.is_complex ? complex_type(real) : real;
}

Array noise_of(const detail::Values& values, int64_t items, unsigned seed) {
  const Shape shape = {3, items, values.count};
  return values.is_complex ? complex_noise(shape, seed) : noise(shape, seed);
}

class GradientTest : public BackendTest {
 protected:
  /// The gradient of the sum of weights times results, element by element.
  static Array differences(Plan plan, Array input, const Array& weights) {
    constexpr double kStep = 1e-6;
    plan.layout = Layout::frames_last;
    const detail::Prepared forward(std::move(plan), {});
    const DataType in_type = type_of(forward.plan.input(), DataType::float64);
    const auto loss = [&](int64_t clip) {
      const Staged in({}, in_type, slab(input, clip), {.guard = 0});
      const Staged out({}, type_of(forward.plan.output(), DataType::float64),
                       slab(weights, clip).shape, {.order = {0, 2, 1}, .guard = 0});
      forward.run({.input = in.view(), .out = out.view()});
      const Array result = out.read();
      double sum = 0;
      for (std::size_t cell = 0; cell < result.values.size(); ++cell) {
        sum += (std::conj(weights.values[clip * result.values.size() + cell]) * result.values[cell])
                   .real();
      }
      return sum;
    };
    Array slopes{input.shape};
    for (std::size_t cell = 0; cell < input.values.size(); ++cell) {
      const auto clip = static_cast<int64_t>(cell / (input.values.size() / input.shape[0]));
      const Complex value = input.values[cell];
      for (const Complex direction : {Complex(1, 0), Complex(0, 1)}) {
        if (direction.imag() == 0 || forward.plan.input().is_complex) {
          input.values[cell] = value + kStep * direction;
          const double above = loss(clip);
          input.values[cell] = value - kStep * direction;
          slopes.values[cell] += direction * (above - loss(clip)) / (2 * kStep);
        }
      }
      input.values[cell] = value;
    }
    return slopes;
  }

  template <class... Options>
  ::testing::AssertionResult is_right(int64_t items, const Options&... options) const {
    const Plan plan = detail::make_plan(options...);
    const Array input = noise_of(plan.input(), items, 1);
    const Array weights = noise_of(plan.output(), plan.results(items), 2);
    const detail::Gradient gradient(detail::make_plan(options...), device());
    // Room for two of the three clips.
    const Buffer scratch(device(), DataType::float32, {1, 1, 2 * gradient.scratch(items)});
    const Staged in(device(), type_of(plan.input(), DataType::float32), input, kInBuffer);
    const Staged given(device(), type_of(plan.output(), DataType::float32), weights);
    const Staged out(device(), in.view().type, input.shape, kInBuffer);
    gradient.run(in.view(), given.view(), scratch.view(), out.view(), {}, {});
    // A logarithm's slope magnifies the rounding of small powers.
    const double tolerance = plan.find<stage::Logarithm>() != nullptr ? 1e-5 : kSingle;
    return near(out.read(), differences(detail::make_plan(options...), input, weights), tolerance);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(GradientTest);

AnalysisOptions mels() {
  return {.sr = 8000,
          .framing = {.n_fft = 16, .hop_length = 4, .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .mel = MelFilters{.n_mels = 3}};
}

TEST_P(GradientTest, OfEachPadding) {
  for (const PadMode mode :
       {PadMode::constant, PadMode::reflect, PadMode::edge, PadMode::symmetric}) {
    const AnalysisOptions options = {.framing = {.n_fft = 16, .hop_length = 5, .pad_mode = mode}};
    // The shortest are reflected many times.
    for (const int samples : {1, 3, 9, 31}) {
      EXPECT_TRUE(is_right(samples, options)) << samples << " in mode " << static_cast<int>(mode);
    }
  }
}

TEST_P(GradientTest, OfWindowsThatLeaveGaps) {
  EXPECT_TRUE(is_right(
      40,
      AnalysisOptions{
          .framing = {.n_fft = 15, .hop_length = 9, .win_length = 6, .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .power = 1}));
}

TEST_P(GradientTest, OfClampedCepstra) {
  AnalysisOptions options = mels();
  options.log = {.floor = 1e-3, .top = 1.5, .divisor = 4};
  options.cepstrum = Cepstrum{2};
  EXPECT_TRUE(is_right(60, options));
}

TEST_P(GradientTest, OfStacks) {
  AnalysisOptions options = mels();
  for (const Stacking& stack : sweep<Stacking>({{7, 6}}, {{2, 2}, {4, 1}, {2, 5}})) {
    options.stack = stack;
    EXPECT_TRUE(is_right(57, options)) << stack.frames;
  }
}

TEST_P(GradientTest, OfTheInverseTransform) {
  for (const Padding padding : sweep({Padding::center}, {Padding::same})) {
    const SynthesisOptions options = {
        .n_fft = 16, .hop_length = 3, .win_length = 11, .padding = padding};
    EXPECT_TRUE(is_right(2, options));
    EXPECT_TRUE(is_right(7, options));
  }
}

TEST_P(GradientTest, OfCol2Im) {
  const Col2ImOptions options = {.kernel_size = 3,
                                 .stride = 2,
                                 .padding_left = 3,
                                 .padding_right = 1,
                                 .output_padding = 1,
                                 .dilation = 2};
  EXPECT_TRUE(is_right(9, options, 2));
}

TEST_P(GradientTest, OfResampling) {
  EXPECT_TRUE(is_right(40, ResampleOptions{3, 2, ResampleFilter::sinc_interp_hann}));
  EXPECT_TRUE(is_right(41, ResampleOptions{3, 2}));
}

TEST_P(GradientTest, OfAModelsSteps) {
  AnalysisOptions options = mels();
  options.framing.preemphasis = 0.9;
  options.framing.frame_preemphasis = 0.5;
  options.framing.detrend = Detrend::constant;
  options.log = {.epsilon = 1e-3};
  options.deltas = Deltas{2, 1};
  options.standardize.emplace();
  EXPECT_TRUE(is_right(60, options));
  if (thorough()) {
    options.standardize->divides = false;
    options.framing.padding = Padding::left;
    options.framing.detrend = Detrend::linear;
    EXPECT_TRUE(is_right(60, options));
    options.standardize.reset();
    options.scale = {1, 2, 3};
    options.dither = {0.1, 1};
    options.framing.min_length = 80;
    EXPECT_TRUE(is_right(60, options));
  }
}

TEST_P(GradientTest, OfPhasorsOfFramesWithGaps) {
  EXPECT_TRUE(is_right(50, AnalysisOptions{.framing = {.n_fft = 8, .hop_length = 11},
                                           .spectrum = Spectrum::phasor,
                                           .power_floor = 0.25}));
}

}  // namespace
}  // namespace hopsize::test
