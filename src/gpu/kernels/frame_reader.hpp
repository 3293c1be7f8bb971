#pragma once

#include <functional>
#include <vector>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/group.hpp"
#include "gpu/kernels/tensor.hpp"
#include "plan/plan.hpp"

namespace hopsize::gpu {

/// One clip's samples as its frames see them: padded and pre-emphasised.
class PaddedSignal {
 public:
  /// Declares the tensor `signal`, {clips, 1, samples}, and the parameter `first_start`. Of a
  /// complex type it reads one part, whose offset and strides are counted in floats.
  PaddedSignal(Builder& builder, const stage::Frame& plan, DataType type, const Limits& limits,
               Int clip_index, const Clip& clip);

  /// The same clip from this frame on; of another tensor of the same type, if one is given.
  [[nodiscard]] PaddedSignal from(Int frame, const Tensor* other = nullptr, Int row = 0) const;

  /// If there is one, the second half of a tile's teams read it.
  const PaddedSignal* partner = nullptr;

  /// The position under the first value of a frame's window.
  [[nodiscard]] Int window_start(Int frame) const { return first_start_ + frame * plan_.hop; }
  [[nodiscard]] Bool is_interior(Int lowest, Int highest) const;
  [[nodiscard]] Float interior_sample(Int position) const;
  /// At any position.
  [[nodiscard]] Float sample(Int position) const;

 private:
  [[nodiscard]] Int fold_into_clip(Int position) const;
  [[nodiscard]] Float stored_or_zero(Int position) const;

  const stage::Frame& plan_;
  Tensor signal_;
  Int first_start_;
  Int row_;
  int step_;
  Clip clip_;
};

/// Column `column` of the frame in `slot`: rows x * window are the frame's values there.
using ColumnBody = std::function<void(Int slot, Int column, std::span<const Float> x,
                                      std::span<const Float> window)>;

/// Reads a tile's frames column by column, straight from the signal, for those of its frames
/// below `live_frames`.
void for_each_column(Group& group, const stage::Frame& plan, const PaddedSignal& signal,
                     Int first_frame, Int live_frames, const ColumnBody& body);

/// The columns of each thread in the order of `for_each_column`, those of silent frames too. Only
/// where parts take turns, so that the calls are the same in number.
void for_each_own_column(Group& group, const std::function<void(Int slot, Int column)>& body);

/// A thread's frames are consecutive, but lie in slots apart, so that a warp's stores run on
/// from one line into the next.
Int frame_in_slot(const TileShape& shape, Int slot);

}  // namespace hopsize::gpu
