#pragma once

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

// Both kernels go from the tensor `signal` to `out`, each {clips, 1, samples}. They count from
// `skipped` results before the first of `out`, whose input starts at `first_start`. A group makes
// `shape.frames` blocks, or that many single results.

TileKernel resample_blocks_kernel(const stage::ResampleBlocks& blocks, DataType signal,
                                  const Limits& limits);

TileKernel resample_kernel(const stage::Resample& resample, DataType signal, const Limits& limits);

}  // namespace hopsize::gpu
