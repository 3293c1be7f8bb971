#pragma once

#include <cstdint>

#include "hopsize/options.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

/// From the sizes, the window and its alignment alone.
FrameShape make_frame_shape(const Framing& framing);

FramingPlan make_framing(const Framing& framing);

/// The frames to compute for a clip of this many samples.
std::int64_t count_frames(const FramingPlan& plan, std::int64_t samples);

/// The same, cut to the plan's `fixed_frames`.
std::int64_t computed_frames(const AnalysisPlan& plan, std::int64_t samples);
/// With those that are only filled in.
std::int64_t result_frames(const AnalysisPlan& plan, std::int64_t samples);

/// How many bins of the full spectrum a bin of the one-sided spectrum stands for.
constexpr double one_sided_weight(int bin, int n_fft) {
  return bin == 0 || 2 * bin == n_fft ? 1 : 2;
}

}  // namespace hopsize::detail
