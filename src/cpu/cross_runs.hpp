#pragma once

#include <algorithm>

#include "plan/stages/cross.hpp"

namespace hopsize::cpu {

/// The tiles whose products are summed in the working precision, before they join the totals.
inline int tiles_in_run(const stage::Cross& cross) { return std::clamp(8192 / cross.n_fft, 1, 4); }

}  // namespace hopsize::cpu
