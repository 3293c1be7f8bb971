#pragma once

#include <cmath>

#include "hopsize/analysis.hpp"

namespace hopsize::detail {

/// Of one row of features.
struct Moments {
  double count = 0;
  double mean = 0;
  /// The sum of squared deviations from the mean.
  double squares = 0;

  void merge(const Moments& other) {
    if (other.count > 0) {
      const double gap = other.mean - mean;
      const double share = other.count / (count + other.count);
      mean += gap * share;
      squares += other.squares + gap * gap * count * share;
      count += other.count;
    }
  }

  /// What standardising multiplies each deviation by.
  [[nodiscard]] double scale(const Standardization& terms) const {
    const double freedom = count - terms.ddof;
    const double variance = freedom > 0 ? squares / freedom : 0;
    const double divisor = std::sqrt(variance + terms.variance_epsilon) + terms.deviation_epsilon;
    return freedom <= 0 || divisor == 0 ? 0 : 1 / divisor;
  }
};

}  // namespace hopsize::detail
