#include "support/compare.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/elements.hpp"

namespace hopsize::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;
using ::testing::PrintToString;

bool is_nan(Complex value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

AssertionResult different_shapes(const Array& actual, const Array& expected) {
  return AssertionFailure() << "the shape is " << PrintToString(actual.shape) << ", not "
                            << PrintToString(expected.shape);
}

AssertionResult differs_at(std::int64_t index, const Array& actual, const Array& expected) {
  const Shape& shape = actual.shape;
  const Shape place = {index / shape[2] / shape[1], index / shape[2] % shape[1], index % shape[2]};
  return AssertionFailure() << "element " << PrintToString(place) << " of " << PrintToString(shape)
                            << " is " << actual.values[index] << ", not " << expected.values[index];
}

struct Error {
  /// NaN if the NaNs differ.
  double relative = 0;
  std::int64_t worst_index = 0;
};

Error slab_error(const Array& actual, const Array& expected, std::int64_t slab) {
  const std::int64_t count = actual.shape[1] * actual.shape[2];
  double error = 0;
  double size = 0;
  double worst = 0;
  std::int64_t worst_index = 0;
  for (std::int64_t i = slab * count; i < (slab + 1) * count; ++i) {
    const Complex value = actual.values[i];
    const Complex wanted = expected.values[i];
    if (is_nan(value) != is_nan(wanted)) {
      return {std::nan(""), i};
    }
    if (is_nan(wanted)) {
      continue;
    }
    const double difference = std::norm(value - wanted);
    error += difference;
    size += std::norm(wanted);
    if (!(difference <= worst)) {
      worst = difference;
      worst_index = i;
    }
  }
  return {error == 0 ? 0 : std::sqrt(error / size), worst_index};
}

}  // namespace

AssertionResult near(const Array& actual, const Array& expected, double tolerance) {
  if (actual.shape != expected.shape) {
    return different_shapes(actual, expected);
  }
  for (std::int64_t slab = 0; slab < actual.shape[0]; ++slab) {
    const Error error = slab_error(actual, expected, slab);
    if (!(error.relative <= tolerance)) {
      return differs_at(error.worst_index, actual, expected)
             << "; the relative error is " << error.relative << ", above " << tolerance;
    }
  }
  return AssertionSuccess();
}

AssertionResult near_in(DataType type, const Array& actual, const Array& exact, double tolerance) {
  const Array best = rounded(exact, type);
  double rounding = 0;
  for (std::int64_t slab = 0; slab < exact.shape[0]; ++slab) {
    rounding = std::max(rounding, slab_error(best, exact, slab).relative);
  }
  return near(actual, exact, rounding + tolerance);
}

AssertionResult same_bits(const Array& actual, const Array& expected) {
  if (actual.shape != expected.shape) {
    return different_shapes(actual, expected);
  }
  const auto same = [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
           (std::isnan(a) && std::isnan(b));
  };
  for (std::int64_t i = 0; i < std::ssize(actual.values); ++i) {
    if (!same(actual.values[i].real(), expected.values[i].real()) ||
        !same(actual.values[i].imag(), expected.values[i].imag())) {
      return differs_at(i, actual, expected);
    }
  }
  return AssertionSuccess();
}

bool all_finite(const Array& array) {
  return std::ranges::all_of(array.values,
                             [](Complex value) { return std::isfinite(std::abs(value)); });
}

}  // namespace hopsize::test
