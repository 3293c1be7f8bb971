#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// From the `frames` of a Stack to the mean of what each value of the one at `lag` has gained on
/// the largest of `max_size` neighbours in the first.
struct Flux {
  int frames = 0;
  int lag = 1;
  int max_size = 1;

  [[nodiscard]] static Facts facts(const Values& /*input*/) { return {{1}}; }
};

}  // namespace hopsize::stage
