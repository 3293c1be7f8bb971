#pragma once

#include <cstdint>

#include "gpu/kernels/tensor.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// What one group makes: `channels` rows of `samples` samples.
struct Col2ImTile {
  int channels = 1;
  int samples = 1;
  /// Whether the columns pass through shared memory, so that both sides are coalesced.
  /// `samples` is then a whole number of strides.
  bool staged = false;

  friend bool operator==(const Col2ImTile&, const Col2ImTile&) = default;
};

/// How many earlier steps reach into a step's first stride.
inline std::int64_t overlapping_steps(const detail::Col2ImPlan& plan) {
  return std::int64_t{plan.kernel_size - 1} * plan.dilation / plan.stride;
}

Col2ImTile col2im_tile(const detail::Col2ImPlan& plan, std::int64_t channels, const Limits& limits);

/// From `steps` steps of the tensor `columns` to `length` samples of `channels` rows of `out`,
/// which start at `first_position` >= 0. Groups run over `channel_tiles` first, then over time
/// from position `first_step` * stride.
ir::Kernel col2im_kernel(const detail::Col2ImPlan& plan, Col2ImTile tile, DataType columns,
                         DataType out, const Limits& limits);

}  // namespace hopsize::gpu
