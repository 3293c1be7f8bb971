#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// From a Phasor's input, and the gradient of its result in the job's second array.
struct PhasorGradient {
  double floor = 0;

  [[nodiscard]] static Facts facts(const Values& input) { return {input}; }
};

/// ln(1 + |X|) of all bins, then the real and then the imaginary parts of X / max(|X|, floor).
struct Phasor {
  /// Positive.
  double floor = 0;

  [[nodiscard]] static Facts facts(const Values& input) { return {{3 * input.count}}; }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add_on_input(PhasorGradient{floor});
  }
};

}  // namespace hopsize::stage
