#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

struct Layer {
  Col2ImOptions options;
  std::int64_t channels;
  std::int64_t steps;
  std::int64_t batch = 2;
};

Layer layer(int kernel_size, int channels, int steps, int stride, int padding) {
  return {{kernel_size, stride, padding, padding}, channels, steps};
}

class Col2ImTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const Layer& layer,
                                                   const Call& call = {}) const {
    const Shape shape = {layer.batch, layer.steps, layer.channels * layer.options.kernel_size};
    const Array columns = rounded(noise(shape), call.in_type);
    const Array out = run(Col2Im(layer.options, device()), columns, layer.channels, call);
    const double tolerance = call.in_type == DataType::float64 ? kDouble : kSingle;
    return near_in(call.in_type, out, reference::col2im(layer.options, columns), tolerance)
           << " (kernel_size " << layer.options.kernel_size << ", stride " << layer.options.stride
           << ", type " << static_cast<int>(call.in_type) << ")";
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(Col2ImTest);

TEST_P(Col2ImTest, GivesKnownValues) {
  const Col2Im plan({.kernel_size = 3, .stride = 2, .padding_left = 1}, device());
  const Array columns = from_rows({{1, 2, 3, 10, 20, 30}, {4, 5, 6, 40, 50, 60}});
  EXPECT_TRUE(same_bits(run(plan, columns, 2), from_rows({{2, 7, 5, 6}, {20, 70, 50, 60}})));
}

TEST_P(Col2ImTest, TakesVocoderShapesInEveryType) {
  const std::vector<Layer> layers = {
      layer(16, 32, 197, 8, 0), layer(4, 3, 7, 2, 0), layer(6, 4, 11, 3, 1), layer(2, 3, 9, 3, 0),
      layer(5, 4, 11, 2, 0),    layer(4, 3, 1, 2, 0), layer(1, 5, 13, 3, 0), layer(8, 2, 3, 2, 5)};
  for (const Layer& shape : layers) {
    for (const DataType type : {DataType::float32, DataType::float16, DataType::bfloat16}) {
      EXPECT_TRUE(matches(shape, {.in_type = type}));
    }
  }
}

TEST_P(Col2ImTest, TakesUnevenPaddingOutputPaddingAndDilation) {
  const std::vector<Col2ImOptions> cases = sweep<Col2ImOptions>(
      {{4, 3, 5, 1, 2, 2}, {3, 4, 0, 7, 5, 6}, {700, 300}}, {{7, 1, 3, 3},
                                                             {3, 1, 0, 0, 8, 9},
                                                             {2, 1000},
                                                             {5, 2, 0, 0, 1, 500},
                                                             {4096, 1},
                                                             {20, 10, 5, 5}});
  for (const Col2ImOptions& options : cases) {
    EXPECT_TRUE(matches({options, 5, 67}));
  }
}

TEST_P(Col2ImTest, TakesAnyStridesAndMemory) {
  for (const DataType type : {DataType::float32, DataType::float16}) {
    for (const bool in_buffer : {false, true}) {
      for (Placement in : {Placement{.gap = 1, .guard = 1}, {.order = {0, 2, 1}}, {.step = -2}}) {
        in.in_buffer = in_buffer;
        const Placement out = {.in_buffer = in_buffer, .order = {1, 0, 2}, .gap = 2, .guard = 3};
        EXPECT_TRUE(matches(layer(5, 7, 41, 2, 0), {.in_type = type, .in = in, .out = out}));
      }
    }
  }
}

TEST_P(Col2ImTest, ReadsNothingPastRowsThatOverlap) {
  const Col2ImOptions options = {.kernel_size = 513, .stride = 512};
  const Shape shape = {1, 33, 513};
  std::vector<float> samples(32 * 16 + 513);
  std::iota(samples.begin(), samples.end(), 0.F);
  Array columns{shape};
  for (int step = 0; step < shape[1]; ++step) {
    std::copy_n(&samples[16 * step], shape[2], &columns.at(0, step, 0));
  }
  const Array expected = reference::col2im(options, columns);
  std::vector<float> result(expected.values.size());
  Col2Im(options, device())
      .run({.data = samples.data(), .shape = shape, .strides = {0, 16, 1}},
           view(result, expected.shape));
  EXPECT_TRUE(same_bits(Array{expected.shape, {result.begin(), result.end()}}, expected));
}

TEST_P(Col2ImTest, SplitsLongAndWideInput) {
  for (const Placement& placement : {Placement{}, kInBuffer}) {
    const Call call = {.in = placement, .out = placement};
    EXPECT_TRUE(matches({{4, 2}, 3, 100001, 1}, call));
    EXPECT_TRUE(matches({{4, 2}, 9001, 33, 1}, call));
    EXPECT_TRUE(matches({{4, 2}, 3, 20, 5001}, call));
  }
}

TEST_P(Col2ImTest, WritesAResultThatOutgrowsTheCaches) {
  EXPECT_TRUE(matches({{8, 8, 3}, 5, 105001, 1}, {.out = {.gap = 1, .guard = 3}}));
}

TEST_P(Col2ImTest, GivesEmptyResults) {
  EXPECT_TRUE(matches({{4, 2}, 3, 0}));
  EXPECT_TRUE(matches({{4, 2}, 0, 5}));
  EXPECT_TRUE(matches({{4, 2}, 3, 5, 0}));
  EXPECT_TRUE(matches({{4, 2, 2, 2}, 3, 1}));
}

TEST_P(Col2ImTest, ANanSpoilsOnlyItsOwnSample) {
  const Col2ImOptions options = {.kernel_size = 16, .stride = 8};
  Array columns = noise({2, 40, 48});
  columns.at(1, 20, 17) = std::nan("");
  EXPECT_TRUE(
      near(run(Col2Im(options, device()), columns, 3), reference::col2im(options, columns)));
}

TEST_P(Col2ImTest, ComputesFloat64InFloat64OrSaysThatItCannot) {
  const Call call = {.in_type = DataType::float64};
  if (on_gpu()) {
    EXPECT_THROW(static_cast<void>(matches(layer(6, 4, 11, 3, 1), call)), std::invalid_argument);
  } else {
    EXPECT_TRUE(matches(layer(6, 4, 11, 3, 1), call));
  }
}

}  // namespace
}  // namespace hopsize::test
