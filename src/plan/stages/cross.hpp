#pragma once

#include <cstdint>

#include "hopsize/estimator.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

/// One item for a whole clip, from the products conj(X_i) * X_j of the spectra that Transforms
/// gives. The products are Hermitian, so each bin has signals^2 real *terms*: (i, j) is the real
/// part for i <= j, and (j, i) the imaginary part.
struct Cross {
  Estimate estimate = Estimate::psd;
  int signals = 1;
  int n_fft = 0;
  bool is_iq = false;
  Sides sides = Sides::one;
  /// Multiplies the average, before one side's bins are doubled.
  double scale = 1;

  /// Of each spectrum, and of each pair in the result.
  [[nodiscard]] int bins_in() const { return is_iq ? n_fft : n_fft / 2 + 1; }
  [[nodiscard]] int bins_out() const { return sides == Sides::one ? bins_in() : n_fft; }
  [[nodiscard]] int terms() const { return signals * signals * bins_in(); }
  [[nodiscard]] int pairs_out() const {
    return estimate == Estimate::matrix ? signals * signals : 1;
  }
  /// The bin of the whole transform that the result starts with.
  [[nodiscard]] int first_bin() const { return sides == Sides::centered ? (n_fft + 1) / 2 : 0; }

  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    const bool is_complex = estimate == Estimate::csd || estimate == Estimate::matrix;
    Facts facts = on_whole_arrays({pairs_out() * bins_out(), "bins", is_complex, is_complex});
    facts.needs_statistic = true;
    return facts;
  }
};

struct CrossMean : Cross {};

/// Of one pair: the last signal with the first.
struct CrossMedian : Cross {
  /// The median of this many values of a chi-squared with two degrees of freedom, over their mean.
  static double bias(std::int64_t segments) {
    double sum = 1;
    for (std::int64_t even = 2; even < segments; even += 2) {
      sum -= 1 / (static_cast<double>(even) * static_cast<double>(even + 1));
    }
    return sum;
  }
};

}  // namespace hopsize::stage
