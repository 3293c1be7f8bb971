#pragma once

// Welch's average in two steps. Each run of frames leaves its powers in a slot of the binding
// `slots`, [clip][slot][bin]. A small kernel then adds run r to the compensated total r % lanes,
// in rising order, so the bits do not depend on how many runs one launch takes.

#include "gpu/kernels/fusion.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

int frames_in_run(const TileShape& shape, int hop);

/// One group for each run of `frames` frames of `signal`. Run i goes to slot i of `slots_per_clip`.
TileKernel welch_kernel(const Fusion& fusion, const TileShape& shape, const Limits& limits);

inline constexpr int kSpectraInRun = 64;

/// The same from spectra.
ir::Kernel power_sum_kernel(const Fusion& fusion, const Limits& limits);

/// The totals of each bin. Many bins fill a device by themselves, and have few runs.
constexpr int psd_lanes(int bins) { return bins < 1024 ? kLanes : bins < 4096 ? 8 : 2; }
constexpr int bins_in_psd_group(int bins) { return 256 / psd_lanes(bins); }

/// Where a launch's slots lie among a clip's runs. For `some` and `last`, the tensor `totals` has
/// those of the earlier runs if `resume` is set, and the first slot joins total `first_lane`.
enum class Slots { all, some, last };

/// Of one clip's `totals`.
constexpr int total_words(int bins) { return 2 * psd_lanes(bins) * bins; }

/// Sums `slots_per_clip` slots. Some go into `totals`. Otherwise the result is the tensor `psd`,
/// {clips, 1, bins}, scaled by `reciprocal_frames`.
ir::Kernel psd_kernel(const stage::Mean& mean, Slots part, const Limits& limits);

}  // namespace hopsize::gpu
