#pragma once

#include <cmath>

#include "hopsize/analysis.hpp"

namespace hopsize::detail {

// Slaney's scale is linear up to a knee, then takes 27 mels for each factor of 6.4.
inline constexpr double kKneeHertz = 1000;
inline constexpr double kKneeMels = 15;
inline double slaney_log_step() { return std::log(6.4) / 27; }

// HTK's and Kaldi's scales differ by a constant factor, which cancels in a filterbank.
inline double to_mels(double hertz, MelScale scale) {
  if (scale != MelScale::slaney) {
    return 1127 * std::log1p(hertz / 700);
  }
  return hertz < kKneeHertz ? hertz * kKneeMels / kKneeHertz
                            : kKneeMels + std::log(hertz / kKneeHertz) / slaney_log_step();
}

inline double to_hertz(double mels, MelScale scale) {
  if (scale != MelScale::slaney) {
    return 700 * std::expm1(mels / 1127);
  }
  return mels < kKneeMels ? mels * kKneeHertz / kKneeMels
                          : kKneeHertz * std::exp((mels - kKneeMels) * slaney_log_step());
}

}  // namespace hopsize::detail
