#pragma once

#include "gpu/kernels/tensor.hpp"
#include "gpu/kernels/tile.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// Whether the DCT waits for the clamp, and so is not part of the main kernel.
inline bool clamps(const detail::AnalysisPlan& plan) { return plan.log && plan.log->range; }

TileRequest tile_request(const detail::AnalysisPlan& plan, TensorType out);

/// From `signal` to `out`, one group for each tile of each clip: every step that does not need a
/// whole clip. A plan that clamps also keeps a RunningMaximum.
TileKernel analysis_kernel(const detail::AnalysisPlan& plan, DataType signal, TensorType out,
                           const TileShape& shape, const Limits& limits);

}  // namespace hopsize::gpu
