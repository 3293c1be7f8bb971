#pragma once

#include "engine/jobs.hpp"
#include "gpu/kernels/spectra.hpp"
#include "gpu/kernels/tile.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// How many earlier frames reach into a frame's first hop.
inline int overlapping_frames(const detail::SynthesisPlan& plan) {
  return (plan.win_length() - 1) / plan.hop;
}

/// From `frames` frames of spectra to `length` samples of `out`, {clips, 1, samples}, which start
/// at `first_position`. A group walks over `tiles` tiles, carrying the overlap from one to the
/// next. It first recomputes the overlapping frames, so it finishes that many hops fewer; the
/// clip's first group starts at hop number `first_hop`.
TileKernel synthesis_kernel(const detail::SynthesisPlan& plan, SpectraType spectra,
                            const TileShape& shape, const Limits& limits);

}  // namespace hopsize::gpu
