#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// The job's second array, but what a raised value has there goes in equal shares to the largest.
struct ClampGradient {
  double range = 0;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

/// max(x, the clip's largest x - range). NaNs take no part in the maximum, and stay NaN.
struct Clamp {
  /// May be infinite.
  double range = 0;
  /// Then subtracts the largest x. Only among pointwise stages.
  bool is_relative = false;

  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = input, .needs_statistic = true, .is_pointwise = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add_on_input(ClampGradient{range});
  }
};

}  // namespace hopsize::stage
