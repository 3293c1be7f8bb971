#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <string_view>

#include "drivers/harness.hpp"
#include "drivers/kernels.hpp"

namespace hopsize::gpu::test {
namespace {

constexpr int kGroups = 5;
constexpr std::size_t kCases = std::size_t{kGroups} * kThreads;

float as_float(std::uint32_t bits) { return std::bit_cast<float>(bits); }
std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

Words random_words(std::size_t count) {
  Words words(count);
  std::ranges::generate(words, std::mt19937(1));  // NOLINT(bugprone-random-generator-seed)
  return words;
}

/// In (-20, 20).
Words random_floats(std::size_t count) {
  Words words = random_words(count);
  for (std::uint32_t& word : words) {
    word = bits_of(static_cast<float>(std::bit_cast<std::int32_t>(word) * 0x1p-31 * 20));
  }
  return words;
}

/// From the format's definition. 0x7c00 gives 65,536, the value that overflow rounds to.
float half_value(std::uint32_t magnitude) {
  const int exponent = static_cast<int>(magnitude >> 10);
  const auto fraction = static_cast<float>(magnitude & 1023);
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

class Operations : public DriverTest {
 protected:
  void expect_host_results(Formulas formulas, const Words& source) const {
    const std::size_t count = formulas(1, 1, 1).size();
    const Words got = run(formula_kernel(formulas), kGroups, {source, Words(kCases * count)});
    for (std::size_t i = 0; i < kCases; ++i) {
      const auto expected = formulas(source[3 * i], source[3 * i + 1], source[3 * i + 2]);
      for (std::size_t k = 0; k < count; ++k) {
        ASSERT_EQ(got[i * count + k], expected[k].literal()) << "formula " << k << ", case " << i;
      }
    }
  }
};

TEST_P(Operations, IntegersMatchTheHost) {
  expect_host_results(integer_formulas, random_words(3 * kCases));
}

TEST_P(Operations, FloatsMatchTheHost) {
  expect_host_results(exact_float_formulas, random_floats(3 * kCases));
}

TEST_P(Operations, FloatsAreNeitherContractedNorReassociated) {
  if (std::string_view(GetParam()) == "webgpu") {
    GTEST_SKIP() << "WGSL allows both, and has no way to forbid them";
  }
  expect_host_results(ordered_float_formulas, random_floats(3 * kCases));
}

TEST_P(Operations, RoundedFunctionsAreAsAccurateAsTheirApiPromises) {
  const Words source = random_floats(3 * kCases);
  const Words got =
      run(formula_kernel(rounded_float_formulas), kGroups, {source, Words(6 * kCases)});
  const std::string_view backend = GetParam();
  const bool shader = backend == "vulkan" || backend == "webgpu";
  const auto ulp = [](double value) { return std::ldexp(1.0, std::ilogb(value) - 23); };
  for (std::size_t i = 0; i < kCases; ++i) {
    const float x = as_float(source[3 * i]);
    const float y = as_float(source[3 * i + 1]);
    const float z = as_float(source[3 * i + 2]);
    const auto result = [&](int k) { return static_cast<double>(as_float(got[6 * i + k])); };
    const double root = std::sqrt(std::abs(static_cast<double>(x)));
    const double logarithm = std::log2(std::abs(static_cast<double>(y)));
    const double power = std::exp2(static_cast<double>(z));
    // The shading languages allow a rough quotient, and an fma that rounds its product.
    ASSERT_NEAR(result(0), x / y, shader ? 3 * ulp(x / y) : 0);
    ASSERT_NEAR(result(1), std::fma(x, y, z), shader ? ulp(x * y) + ulp(std::fma(x, y, z)) : 0);
    ASSERT_NEAR(result(2), root, 3 * ulp(root));
    ASSERT_NEAR(result(3), logarithm, std::max(3 * ulp(logarithm), 0x1p-21));
    ASSERT_NEAR(result(4), power, (shader ? 3 + 2 * std::abs(z) : 3) * ulp(power));
    ASSERT_NEAR(result(5), 1 / root, 3 * ulp(1 / root));
  }
}

TEST_P(Operations, EveryHalfWidensExactly) {
  const Words halves = count_from(0, 1 << 16);
  const Words got = run(half_kernel(ir::Op::half_to_float), (1 << 16) / kThreads, {halves, halves});
  for (const std::uint32_t half : halves) {
    const std::uint32_t magnitude = half & 0x7fff;
    if (magnitude > 0x7c00) {
      ASSERT_TRUE(std::isnan(as_float(got[half]))) << half;
    } else {
      const std::uint32_t bits = magnitude == 0x7c00 ? 0x7f800000 : bits_of(half_value(magnitude));
      ASSERT_EQ(got[half], bits | (half & 0x8000) << 16) << half;
    }
  }
}

TEST_P(Operations, FloatsNarrowToTheNearestEvenHalf) {
  Words source = {0x7fc00000, bits_of(1e-30F), bits_of(1e5F), bits_of(3e38F), 0xff800000};
  Words expected = {0, 0, 0x7c00, 0x7c00, 0xfc00};
  for (std::uint32_t half = 0; half < 0x7c00; ++half) {
    const std::uint32_t tie = bits_of((half_value(half) + half_value(half + 1)) / 2);
    const std::uint32_t sign = half % 3 == 0 ? 0x8000 : 0;
    for (const std::uint32_t bits : {bits_of(half_value(half)), tie - 1, tie, tie + 1}) {
      source.push_back(bits | sign << 16);
      expected.push_back(sign | (bits < tie ? half : bits > tie ? half + 1 : half + half % 2));
    }
  }
  source.resize((source.size() / kThreads + 1) * kThreads);
  const Words got =
      run(half_kernel(ir::Op::float_to_half), std::ssize(source) / kThreads, {source, source});
  EXPECT_GT(got[0] & 0x7fff, 0x7c00U) << "a NaN stays one";
  for (std::size_t i = 1; i < expected.size(); ++i) {
    ASSERT_EQ(got[i], expected[i]) << as_float(source[i]);
  }
}

TEST_P(Operations, LoopsBranchesAndVariables) {
  Words expected;
  for (int thread = 0; thread < kGroups * kThreads; ++thread) {
    std::ranges::copy(control_flow(thread, 21), std::back_inserter(expected));
  }
  EXPECT_EQ(run(control_flow_kernel(), kGroups, {Words(4 * kCases)}, {21}), expected);
}

TEST_P(Operations, TheLargestGroupWithAllSharedMemory) {
  const int threads = limits().max_threads;
  const Words source = random_words(std::size_t{2} * threads);
  Words expected = source;
  std::reverse(expected.begin(), expected.begin() + threads);
  std::reverse(expected.begin() + threads, expected.end());
  EXPECT_EQ(run(shared_kernel(threads, limits().max_shared_bytes), 2, {source, source}), expected);
}

TEST_P(Operations, AMemoryBarrierOrdersOutputs) {
  Words expected;
  for (int group = 0; group < kGroups; ++group) {
    const Words own = count_from(group * kThreads, kThreads);
    expected.insert(expected.end(), own.begin(), own.end());
    expected.insert(expected.end(), own.rbegin(), own.rend());
  }
  EXPECT_EQ(run(memory_barrier_kernel(), kGroups, {Words(2 * kCases)}), expected);
}

TEST_P(Operations, AtomicMaximumIsUnsignedAndCanBeReadBack) {
  const Words source = random_words(kCases);
  Words expected(3);
  for (std::size_t i = 0; i < kCases; ++i) {
    expected[i % 2] = std::max(expected[i % 2], source[i]);
    expected[2] = std::max(expected[2], source[i]);
  }
  EXPECT_EQ(run(atomic_kernel(), kGroups, {source, Words(3)}), expected);
}

TEST_P(Operations, WideAccesses) {
  const Words source = random_words(4 * kCases);
  Words expected = source;
  for (auto group = expected.begin(); group != expected.end(); group += 4L * kThreads) {
    std::reverse(group, group + 4L * kThreads);
  }
  EXPECT_EQ(run(wide_kernel(), kGroups, {source, source}), expected);
}

TEST_P(Operations, NarrowStoresLeaveTheirNeighbors) {
  if (!limits().narrow_stores) {
    GTEST_SKIP() << "the device has no 16-bit elements";
  }
  const Words source = random_words(kCases);
  Words expected;
  for (const std::uint32_t pair : source) {
    expected.push_back(((pair & 0xffff0000) + 0x10000) | 0x1234);
  }
  EXPECT_EQ(run(narrow_kernel(), kGroups, {source, Words(kCases, 0x1234)}), expected);
}

TEST_P(Operations, KeywordsAsNamesAndTheMostBindingsAndParameters) {
  const Words parameters = random_floats(32);
  EXPECT_EQ(run(awkward_kernel(), 1, std::vector(8, Words(32)), parameters), parameters);
}

HOPSIZE_ON_EVERY_DRIVER(Operations);

}  // namespace
}  // namespace hopsize::gpu::test
