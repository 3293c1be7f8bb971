#pragma once

#include <vector>

#include "hopsize/analysis.hpp"

namespace hopsize::detail {

/// The row-major [n_mfcc][bands] matrix of SciPy's DCT-II, with the lifter multiplied in.
std::vector<double> make_dct(const Cepstrum& cepstrum, int bands);

}  // namespace hopsize::detail
