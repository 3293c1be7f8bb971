#pragma once

// The light pass that follows the main kernel when a step needs a whole clip.

#include <optional>

#include "gpu/kernels/tensor.hpp"
#include "gpu/kernels/tile.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// Both kernels work in place on `out`, or else read the float32 tensor `features`.
struct NormaliseType {
  TensorType out;
  bool in_place = true;
};

/// The groups of the clamp kernel that share one tile of frames.
int clamp_groups_in_tile(const detail::AnalysisPlan& plan, NormaliseType type);

/// Raises values to their clip's maximum in `maxima` less the plan's range, then takes the DCT.
TileKernel clamp_kernel(const detail::AnalysisPlan& plan, NormaliseType type, const Limits& limits);

/// The rows for one group of the standardising kernel.
int standardize_rows(TensorType out);

/// The words for each row of each clip in the binding `moments`.
inline constexpr int kMomentWords = 4;

/// If `measure` is set, takes each row's moments, and with `resume` merges them into those of the
/// clip's earlier frames. If `apply` is set, standardises the row by them.
ir::Kernel standardize_kernel(const detail::AnalysisPlan& plan, NormaliseType type,
                              const Limits& limits);

}  // namespace hopsize::gpu
