#pragma once

// Welch's average in two steps. Each run of frames adds its powers to a slot of the binding
// `slots`, [clip][slot][bin], and a small kernel then sums the slots. Which run goes to which slot
// depends on nothing but its number, so neither do the bits.

#include "gpu/kernels/spectra.hpp"
#include "gpu/kernels/tile.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

int frames_in_run(const TileShape& shape, int hop);

/// One group for each run of `frames` frames of `signal`. Run i goes to slot i of `slots_per_clip`,
/// added to what is there if `resume` is set.
TileKernel welch_kernel(const detail::WelchPlan& plan, DataType signal, const TileShape& shape,
                        const Limits& limits);

inline constexpr int kSpectraInRun = 64;

/// The same from spectra.
ir::Kernel power_sum_kernel(int bins, SpectraType spectra, const Limits& limits);

inline constexpr int kBinsInPsdGroup = 8;

/// The tensor `psd`, {clips, 1, bins}, from `slots_per_clip` slots and `reciprocal_frames`.
ir::Kernel psd_kernel(const detail::WelchPlan& plan, const Limits& limits);

}  // namespace hopsize::gpu
