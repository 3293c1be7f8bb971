#pragma once

#include "plan/facts.hpp"

namespace hopsize::stage {

/// The peaks of a Mean, as the job's `peak_options` define them: their powers in its result, and
/// their frequencies in its second, as many as those have room for.
/// NaN bins are never peaks. A maximum with a neighbour of zero is not interpolated.
struct Peaks {
  double bin_hertz = 0;
  /// The bin whose frequency is zero.
  int zero_bin = 0;

  [[nodiscard]] static Facts facts(const Values& /*input*/) {
    return {.values = {1, "peaks"}, .is_alone = true};
  }
};

}  // namespace hopsize::stage
