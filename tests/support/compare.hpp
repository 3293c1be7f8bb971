#pragma once

#include <gtest/gtest.h>

#include "support/array.hpp"

namespace hopsize::test {

/// The library's promise for linear results in float32.
inline constexpr double kSingle = 1e-6;
inline constexpr double kDouble = 1e-13;

/// Equal shapes, NaNs in the same places, and for each place on the first axis alone a relative
/// L2 error within the tolerance, so that a loud clip cannot hide a quiet one.
::testing::AssertionResult near(const Array& actual, const Array& expected,
                                double tolerance = kSingle);

/// No further from `exact` than rounding it to `type` goes, but for float32's own error.
::testing::AssertionResult near_in(DataType type, const Array& actual, const Array& exact,
                                   double tolerance = kSingle);

/// Any NaN equals any other.
::testing::AssertionResult same_bits(const Array& actual, const Array& expected);

bool all_finite(const Array& array);

}  // namespace hopsize::test
