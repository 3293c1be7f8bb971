#pragma once

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

/// The groups of the clamp kernel that share one tile of frames.
int clamp_groups_in_tile(int rows, TensorType out);

/// In place, raises the `rows` values of each frame of `out` to their clip's maximum in `maxima`
/// less the range, where a RunningMaximum has not yet.
TileKernel clamp_kernel(const stage::Clamp& clamp, int rows, TensorType out, const Limits& limits);

/// A ClampGradient takes three launches, of this many groups for each clip of `frames` frames.
/// The first leaves its maximum in `maxima`, the second two words for each group in `sums`.
inline constexpr int kClampGradientGroups = 32;
ir::Kernel clamp_gradient_kernel(const Fusion& fusion, int phase, const Limits& limits);

}  // namespace hopsize::gpu
