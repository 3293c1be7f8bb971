#pragma once

// A clip's levels are raised to its maximum less a range, and the maximum is known only at its end.
// So each tile is raised by the maximum so far, which is never too high, and the clamp kernel goes
// back only to the strips of frames that came before the loudest. The bits do not depend on which.
//
// The binding `maxima` starts as zeros and has `maxima_stride` words for each clip: the order_key
// of its maximum, then for each strip the complement of the least key that its tiles were raised
// by.

#include <cstdint>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

/// No tile has more frames.
inline constexpr int kStripFrames = 256;

/// Clips take turns with this many tiles, so that a tile finds its clip's earlier strips finished.
inline int tiles_in_turn(const TileShape& shape) { return kStripFrames / shape.frames; }

/// Takes a thread's levels into the clip's maximum.
class MaximumMeter {
 public:
  MaximumMeter(Builder& builder, Int clip);

  void count(Float level) const { largest_.set(max(largest_.get(), level)); }
  void publish() const;

 protected:
  Builder& builder_;
  ir::Memory<std::uint32_t> maxima_;
  Mutable<float> largest_;
};

/// The main kernel's side. It must be made before a barrier, and used after it.
class RunningMaximum : public MaximumMeter {
 public:
  RunningMaximum(Group& group, const stage::Clamp& clamp, const GroupPlace& place, Int frames);

  /// Counts the flow's values, and raises them by the maximum so far.
  void raise(Flow& flow) const;

 private:
  Floats lowest_;
};

/// The clamp kernel's side.
class FinalMaximum {
 public:
  FinalMaximum(Builder& builder, Int clip);

  [[nodiscard]] Float largest() const { return from_order_key(key_); }
  [[nodiscard]] Float lowest(const stage::Clamp& clamp) const;
  /// Whether the strip around this frame may still hold lower levels.
  [[nodiscard]] Bool is_pending(Int frame) const;

 private:
  ir::Memory<std::uint32_t> maxima_;
  UInt key_;
};

}  // namespace hopsize::gpu
