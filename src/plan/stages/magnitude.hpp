#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// |x| of a real or complex value.
struct Magnitude {
  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = {.count = input.count, .name = input.name, .may_be_negative = false},
            .is_pointwise = true};
  }
};

}  // namespace hopsize::stage
