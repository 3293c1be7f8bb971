#pragma once

#include "hopsize/analysis.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

/// From a Standardize's input, and the gradient of its result in the job's second array.
struct StandardizeGradient : Standardization {
  [[nodiscard]] static Facts facts(const Values& input) {
    return on_whole_arrays({input.count, input.name});
  }
};

/// Each value by its own mean and deviation over the clip. A clip of one frame gives zeros.
struct Standardize : Standardization {
  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = {input.count, input.name}, .needs_statistic = true, .is_alone = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add_on_input(StandardizeGradient{*this});
  }
};

}  // namespace hopsize::stage
