#pragma once

// A mean of products in two steps, as Welch's is. Each run of frames leaves its sums in a slot of
// the binding `slots`, [clip][slot][term][bin], and those are then added in rising order.

#include <optional>
#include <span>

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

int frames_in_run(const stage::Cross& cross, int hop);

/// For exactly two parts, `signal` and `partner`, whose frames share each tile, so that no spectrum
/// leaves its group. One group for each run. There is none unless one of the shapes can hold both.
std::optional<TileKernel> paired_sum_kernel(const stage::Frame& frame, const stage::Cross& cross,
                                            DataType input, std::span<const TileShape> shapes,
                                            const Limits& limits);

/// For any number of parts, from their `spectra`, with this many groups for each run.
ir::Kernel product_sum_kernel(const stage::Cross& cross, int hop, const Limits& limits);
int groups_in_product_sum(const stage::Cross& cross);

inline constexpr int kValuesInCrossGroup = 64;

/// Adds `slots_per_clip` slots to the tensor `totals`, which is taken for zero unless `resume` is
/// set. It has two words for each term.
ir::Kernel cross_totals_kernel(const stage::Cross& cross, const Limits& limits);

/// The same sums, times `gain`, as the tensor `out`. It leaves the totals as they are.
ir::Kernel cross_result_kernel(const stage::Cross& cross, const Limits& limits);

/// From the `spectra` of all `frames`, which run fastest, to `out`. One group for each result.
ir::Kernel cross_median_kernel(const stage::Cross& cross, const Limits& limits);

}  // namespace hopsize::gpu
