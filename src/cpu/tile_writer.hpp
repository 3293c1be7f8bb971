#pragma once

// From tiles to {clips, items, values} arrays of any type and strides.

#include <array>

#include "base/scratch.hpp"
#include "cpu/prefetcher.hpp"
#include "cpu/schedule.hpp"
#include "cpu/simd.hpp"
#include "hopsize/view.hpp"

namespace hopsize::cpu {

template <class T>
class TileWriter {
 public:
  /// One of the array's last two axes is contiguous.
  TileWriter(const Simd<T>& simd, const View& out, Scratch& scratch);

  void prefetch(const Tile& tile, Prefetcher& prefetcher) const;
  void write(const Tile& tile, const T* values) const;
  void fill(std::int64_t clip, const Range& frames, T value) const;

  /// The place of a real tile, if its vectors can be stored as they are.
  [[nodiscard]] Outlet<T> outlet(const Tile& tile) const;
  /// Whether each frame is a run of T, which starts at its lane's target.
  [[nodiscard]] bool takes_whole_frames() const;
  [[nodiscard]] std::array<T*, kMaxLanes> targets(const Tile& tile) const;

 private:
  void write_by_frame(const Tile& tile, const T* values) const;
  void write_by_value(const Tile& tile, const T* values) const;

  const Simd<T>& simd_;
  const View& out_;
  int parts_;
  /// The scalars in a frame.
  int width_;
  T* staging_;
};

/// Queues these frames of an array.
void prefetch_frames(const ConstView& array, std::int64_t clip, const Range& frames,
                     Prefetcher& prefetcher);

/// Whether consecutive frames of one value are the contiguous runs of an output.
inline bool frames_are_contiguous(const View& out) { return out.strides[1] == 1; }

/// A range of one clip's frames as runs of elements.
inline Block block_of(const View& out, std::int64_t frames) {
  return frames_are_contiguous(out) ? Block{out.shape[2], frames, 0, out.strides[2]}
                                    : Block{frames, out.shape[2], 0, out.strides[1]};
}

}  // namespace hopsize::cpu
