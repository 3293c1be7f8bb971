#pragma once

// A clip's levels are raised to its maximum less a range, and the maximum is known only at its end.
// So each tile is raised by the maximum so far, which is never too high, and the clamp kernel goes
// back only to the strips of frames that came before the loudest. The bits do not depend on which.
//
// The binding `maxima` starts as zeros and has `maxima_stride` words for each clip: the order_key
// of its maximum, then for each strip the complement of the least key that its tiles were raised
// by.

#include <cstdint>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/tile.hpp"
#include "plan/arithmetic.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// No tile has more frames.
inline constexpr int kStripFrames = 256;

/// A Count is an integer, or the exporter's formula for one.
template <class Count>
Count maxima_stride(const Count& frames) {
  using detail::ceil_div;
  return ceil_div(frames, std::int64_t{kStripFrames}) + 1;
}

/// Clips take turns with this many tiles, so that a tile finds its clip's earlier strips finished.
inline int tiles_in_turn(const TileShape& shape) { return kStripFrames / shape.frames; }

/// The main kernel's side. It must be made before a barrier, and used after it.
class RunningMaximum {
 public:
  RunningMaximum(Tile& tile, const detail::LogPlan& log, const GroupPlace& place, Int frames);

  /// What the tile's levels may be raised to.
  [[nodiscard]] Float lowest() const { return lowest_[0].named("lowest"); }
  void count(Float level) const { largest_.set(max(largest_.get(), level)); }
  void publish() const;

 private:
  Builder& builder_;
  ir::Memory<std::uint32_t> maxima_;
  Floats lowest_;
  Mutable<float> largest_;
};

/// The clamp kernel's side.
class FinalMaximum {
 public:
  FinalMaximum(Builder& builder, const detail::LogPlan& log, Int clip);

  [[nodiscard]] Float lowest() const { return lowest_; }
  /// Whether the strip around this frame may still hold lower levels.
  [[nodiscard]] Bool is_pending(Int frame) const;

 private:
  ir::Memory<std::uint32_t> maxima_;
  UInt key_;
  Float lowest_;
};

}  // namespace hopsize::gpu
