#pragma once

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// Long loops would trip a display driver's watchdog, so a large k takes several launches.
int ranks_in_launch(int bins, const Limits& limits);

/// One group for each row of the tensor `psd`. Fills places `first_rank` to `end_rank` of the
/// tensors `frequencies` and `powers`; `cursors` carries two words a row from launch to launch.
ir::Kernel peaks_kernel(const detail::WelchPlan& plan, PeakOptions options, const Limits& limits);

}  // namespace hopsize::gpu
