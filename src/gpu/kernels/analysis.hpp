#pragma once

#include "gpu/kernels/flow.hpp"
#include "gpu/kernels/forward_transform.hpp"

namespace hopsize::gpu {

/// For stages that start with a Frame or a Transform.
const stage::Frame& frame_of(const Fusion& fusion);
TileRequest tile_request(const Fusion& fusion);

/// Makes the flow that of the transform's bins, through all the later stages.
void flow_from(ForwardTransform& transform, Flow& flow);

/// From `signal` to `out`, one group for each tile of each clip. Before a clamp it also keeps a
/// RunningMaximum.
TileKernel analysis_kernel(const Fusion& fusion, const stage::Clamp* clamp, const TileShape& shape,
                           const Limits& limits);

}  // namespace hopsize::gpu
