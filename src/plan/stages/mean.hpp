#pragma once

#include <vector>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// One item for a whole clip: scale[k] times the mean of value k.
struct Mean {
  std::vector<double> scale;
  /// Of the frames that the values come from. It decides the order of the CPU's sums.
  int n_fft = 0;

  [[nodiscard]] static Facts facts(const Values& input) {
    Facts facts = on_whole_arrays(input);
    facts.needs_statistic = true;
    return facts;
  }
};

}  // namespace hopsize::stage
