#pragma once

#include <cstdint>

#include "gpu/kernels/tensor.hpp"
#include "plan/stages/col2im.hpp"

namespace hopsize::gpu {

/// What one group makes: `channels` rows of `samples` samples.
struct Col2ImPatch {
  int channels = 1;
  int samples = 1;
  /// Whether the columns pass through shared memory, so that both sides are coalesced.
  /// `samples` is then a whole number of strides.
  bool staged = false;

  friend bool operator==(const Col2ImPatch&, const Col2ImPatch&) = default;
};

Col2ImPatch col2im_patch(const stage::Col2Im& plan, std::int64_t channels, const Limits& limits);

/// From `steps` steps of the tensor `columns` to `length` samples of `channels` rows of `out`,
/// which start at `first_position` >= 0. Groups run over `channel_tiles` first, then over time
/// from position `first_step` * stride.
ir::Kernel col2im_kernel(const stage::Col2Im& plan, Col2ImPatch patch, TensorType columns,
                         DataType out, const Limits& limits);

}  // namespace hopsize::gpu
