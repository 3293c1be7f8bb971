#pragma once

#include "hopsize/analysis.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

/// Each value by its own mean and deviation over the clip. A clip of one frame gives zeros.
struct Standardize : Standardization {
  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = {input.count, input.name}, .needs_statistic = true, .is_alone = true};
  }
};

}  // namespace hopsize::stage
