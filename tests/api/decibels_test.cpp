#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

/// Of both signs and over 120 dB of power, each row quieter than the one before.
Array levels(std::int64_t rows, std::int64_t count) {
  Array values = complex_noise({1, rows, count});
  for (std::int64_t i = 0; i < rows * count; ++i) {
    values.values[i] *= std::ldexp(1, static_cast<int>(10 - i % 41 - i / count % 4 * 3));
  }
  return values;
}

class DecibelsTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const DecibelOptions& options,
                                                   const Array& exact,
                                                   DataType type = DataType::float32,
                                                   const Placement& placement = {}) const {
    const Array values = rounded(exact, type);
    const Staged in(device(), type, values, placement);
    const Staged out(device(), real_type(type), values.shape, placement);
    to_decibels(in.view(), out.view(), options, device());
    return near(out.read(), reference::decibels(options, values, type == complex_type(type)),
                real_type(type) == DataType::float64 ? kDouble : kSingle);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(DecibelsTest);

TEST_P(DecibelsTest, GivesKnownValues) {
  const std::vector<float> powers = {100, 1, 0.001F, 0, -5};
  const Staged out(device(), DataType::float32, Shape{1, 1, 5});
  to_decibels(view(powers), out.view(), {}, device());
  EXPECT_TRUE(near(out.read(), from_rows({{20, 0, -30, -60, -60}})));
}

TEST_P(DecibelsTest, TakesIntegersAtFaceValue) {
  const std::vector<std::int16_t> powers = {10000, 1, 0, -100};
  const Staged out(device(), DataType::float32, Shape{1, 1, 4});
  to_decibels(view(powers), out.view(), {.ref = 10, .amin = 0.1}, device());
  EXPECT_TRUE(near(out.read(), from_rows({{30, -10, -20, -20}})));
}

TEST_P(DecibelsTest, TakesEveryOption) {
  const std::vector<DecibelOptions> cases = {{},
                                             {.ref = std::nullopt},
                                             {.ref = 0.25, .top_db = std::nullopt},
                                             {.ref = 0, .amin = 1e-3, .top_db = 0},
                                             {.multiplier = 20,
                                              .ref = std::nullopt,
                                              .amin = 1e-5,
                                              .top_db = std::nullopt,
                                              .absolute = true}};
  for (const DecibelOptions& options : cases) {
    EXPECT_TRUE(matches(options, levels(3, 1001)));
    EXPECT_TRUE(matches(options, levels(2, 1)));
  }
}

TEST_P(DecibelsTest, TakesEveryTypeAndMemory) {
  std::vector types = {DataType::float32, DataType::float16, DataType::bfloat16,
                       DataType::complex64};
  if (!on_gpu()) {
    types.insert(types.end(), {DataType::float64, DataType::complex128});
  }
  for (const DataType type : types) {
    for (const bool in_buffer : {false, true}) {
      EXPECT_TRUE(matches({}, levels(3, 333), type, {.in_buffer = in_buffer, .gap = 2, .guard = 3}))
          << "type " << static_cast<int>(type);
    }
  }
}

TEST_P(DecibelsTest, WorksInPlace) {
  const DecibelOptions options = {.ref = std::nullopt};
  const Array values = rounded(levels(3, 5000), DataType::float32);
  for (const Placement& placement : {Placement{}, kInBuffer}) {
    const Staged both(device(), DataType::float32, values, placement);
    to_decibels(both.view(), both.view(), options, device());
    EXPECT_TRUE(near(both.read(), reference::decibels(options, values)));
  }
}

TEST_P(DecibelsTest, FindsTheMaximumOfALongRowAndOfEachOfManyRows) {
  Array long_row = levels(1, 1300001);
  long_row.at(0, 0, 1300000) = 1e6;
  EXPECT_TRUE(matches({}, long_row));
  EXPECT_TRUE(matches({}, long_row, DataType::float32, kInBuffer));
  EXPECT_TRUE(matches({}, levels(9001, 130)));
  EXPECT_TRUE(matches({}, Array{{1, 0, 5}}));
}

TEST_P(DecibelsTest, ANanStaysAndSpoilsNothing) {
  Array values = levels(2, 300);
  values.at(0, 0, 0) = values.at(0, 1, 299) = std::nan("");
  EXPECT_TRUE(matches({.ref = std::nullopt}, values));
}

}  // namespace
}  // namespace hopsize::test
