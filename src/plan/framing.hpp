#pragma once

#include "hopsize/options.hpp"
#include "plan/stages/frame.hpp"

namespace hopsize::detail {

/// From the sizes, the window and its alignment alone.
stage::FrameShape make_frame_shape(const Framing& framing);

stage::Frame make_frame(const Framing& framing);

/// How many bins of the full spectrum a bin of the one-sided spectrum stands for.
constexpr double one_sided_weight(int bin, int n_fft) {
  return bin == 0 || 2 * bin == n_fft ? 1 : 2;
}

}  // namespace hopsize::detail
