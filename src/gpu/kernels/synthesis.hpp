#pragma once

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

/// From `frames` frames of spectra to `length` samples of `out`, {clips, 1, samples}, which start
/// at `first_position`. A group walks over `tiles` tiles, carrying the overlap from one to the
/// next. It first recomputes the overlapping frames, so it finishes that many hops fewer; the
/// clip's first group starts at hop number `first_hop`.
TileKernel synthesis_kernel(const Fusion& fusion, const TileShape& shape, const Limits& limits);

}  // namespace hopsize::gpu
