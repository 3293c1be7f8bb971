#pragma once

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"
#include "hopsize/welch.hpp"
#include "plan/stages/peaks.hpp"

namespace hopsize::gpu {

/// Long loops would trip a display driver's watchdog, so a large k takes several launches.
int ranks_in_launch(int bins, const Limits& limits);

/// One group for each row of the tensor `psd`. Fills places `first_rank` to `end_rank` of the
/// tensors `frequencies` and `powers`; `cursors` carries two words a row from launch to launch.
ir::Kernel peaks_kernel(const stage::Peaks& plan, int bins, PeakOptions options,
                        const Limits& limits);

}  // namespace hopsize::gpu
