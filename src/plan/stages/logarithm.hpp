#pragma once

#include <numbers>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// The job's second array times `slope` / (x + epsilon), or zero where the floor holds x up.
struct LogarithmGradient {
  double epsilon = 0;
  double floor = 0;
  double slope = 1;

  [[nodiscard]] static Facts facts(const Values& input) {
    return on_whole_arrays({input.count, input.name});
  }
};

/// log2(max(x + epsilon, floor)) * scale + offset, where a NaN stays a NaN and scale > 0.
struct Logarithm {
  double epsilon = 0;
  double floor = 0;
  double scale = 1;
  double offset = 0;

  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = {input.count, input.name}, .is_pointwise = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add_on_input(LogarithmGradient{epsilon, floor, scale * std::numbers::log2e});
  }
};

}  // namespace hopsize::stage
