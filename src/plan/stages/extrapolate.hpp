#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// Each sample less `factor` times that of the job's second array. All three are contiguous.
struct Extrapolate {
  double factor = 0;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

}  // namespace hopsize::stage
