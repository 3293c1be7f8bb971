// The judge of all other tests, held to definitions and to values worked out by hand.

#include <gtest/gtest-spi.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"
#include "support/staged.hpp"

namespace hopsize::test {
namespace {

TEST(Support, TheReferenceTransformIsTheDirectSum) {
  for (const int size : {2, 3, 16, 17, 400, 512, 1103}) {
    const Samples frame = noise({1, 1, size}).row(0, 0);
    Array direct{{1, 1, size / 2 + 1}};
    for (int k = 0; k <= size / 2; ++k) {
      for (int n = 0; n < size; ++n) {
        direct.values[k] +=
            frame[n] * std::polar(1.0, -2 * std::numbers::pi * (n * k % size) / size);
      }
    }
    const reference::Dft dft(size);
    EXPECT_TRUE(near({direct.shape, dft.forward(frame)}, direct, 1e-14)) << size;
    EXPECT_TRUE(near(from_rows({dft.inverse(direct.values)}), from_rows({frame}), 1e-14)) << size;
  }
}

TEST(Support, TheReferencePadsAsNumPyDoes) {
  const auto padded = [](PadMode mode) { return reference::padded({1, 2, 3}, 5, 4, mode); };
  EXPECT_EQ(padded(PadMode::reflect), (Samples{2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3}));
  EXPECT_EQ(padded(PadMode::symmetric), (Samples{2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1}));
  EXPECT_EQ(padded(PadMode::edge), (Samples{1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3}));
}

TEST(Support, ShortFloatsRoundToTheNearestEven) {
  const Array values = from_rows({{0, -1, 2049, 2051, 65504, 65520, 0x1p-24, 0x1p-25, 257}});
  EXPECT_TRUE(same_bits(rounded(values, DataType::float16),
                        from_rows({{0, -1, 2048, 2052, 65504, HUGE_VAL, 0x1p-24, 0, 257}})));
  EXPECT_TRUE(same_bits(rounded(values, DataType::bfloat16),
                        from_rows({{0, -1, 2048, 2048, 65536, 65536, 0x1p-24, 0x1p-25, 256}})));
}

TEST(Support, ComparisonsNoticeErrors) {
  const Array good = {{2, 1, 2}, {1000, 1000, 0.001, 0.001}};
  EXPECT_FALSE(near({good.shape, {1000, 1000, 0.001, 0.001001}}, good));
  EXPECT_FALSE(near({good.shape, {1000, std::nan(""), 0.001, 0.001}}, good));
  EXPECT_FALSE(near({good.shape, {HUGE_VAL, 1000, 0.001, 0.001}}, good));
  EXPECT_FALSE(near({{1, 2, 2}, good.values}, good));
  EXPECT_FALSE(near(good, Array{good.shape}));
  EXPECT_FALSE(same_bits(from_rows({{0.0}}), from_rows({{-0.0}})));
}

TEST(Support, StagingNoticesMissingAndStrayWrites) {
  const Staged staged({}, DataType::float32, Shape{1, 1, 1}, {.guard = 1});
  EXPECT_NONFATAL_FAILURE(static_cast<void>(staged.read()), "not written");
  std::fill_n(static_cast<float*>(staged.view().data), 2, 0.0F);
  EXPECT_NONFATAL_FAILURE(static_cast<void>(staged.read()), "outside the result");
}

}  // namespace
}  // namespace hopsize::test
