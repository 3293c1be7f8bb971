#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

/// The flow's values become the descriptors.
void describe_frames(Flow& flow, const stage::Describe& own);

}  // namespace hopsize::gpu
