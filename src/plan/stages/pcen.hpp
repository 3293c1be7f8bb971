#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// Per-channel energy normalization. With m[t] = m[t - 1] + b (x[t] - m[t - 1]) from m[-1] = 1, and
/// u = x / (eps + m)^gain, it gives (u + bias)^power - bias^power, or for no power ln(1 + u).
struct Pcen {
  double b = 1;
  double gain = 0.98;
  double bias = 2;
  double power = 0.5;
  double eps = 1e-6;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

}  // namespace hopsize::stage
