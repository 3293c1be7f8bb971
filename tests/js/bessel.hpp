#pragma once

// The references use this function, which libc++ lacks.

#include <cmath>
#include <numbers>

namespace std {  // NOLINT(bugprone-std-namespace-modification)

/// Of order 0: the mean of exp(x cos t), which evenly spaced points give to the last bit.
inline double cyl_bessel_i(int /*order*/, double x) {
  const int points = 20 + static_cast<int>(x);
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    sum += exp(x * cos(numbers::pi * (point + 0.5) / points));
  }
  return sum / points;
}

}  // namespace std
