#pragma once

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

/// The rows for one group of the standardizing kernel.
inline int standardize_rows(TensorType out) { return out.unit_axis == 1 ? 1 : 8; }

/// The words for each row of each clip in the binding `moments`.
inline constexpr int kMomentWords = 4;

/// If `measure` is set, takes each row's moments, and with `resume` merges them into those of the
/// clip's earlier frames. If `apply` is set, standardizes the row by them: in `out` itself, or from
/// the tensor `features`.
ir::Kernel standardize_kernel(const Fusion& fusion, bool in_place, const Limits& limits);

/// From the tensors `values` and `second_part` to `out`, for whole clips.
ir::Kernel standardize_gradient_kernel(const Fusion& fusion, const Limits& limits);

}  // namespace hopsize::gpu
