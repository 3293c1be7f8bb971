#pragma once

// Overlapping frames without a copy of each. The samples under a tile are sorted by their phase
// within the hop, a row for each. Any one sample of all the tile's frames is then a run of a row,
// which a single load brings into the lanes.

#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "cpu/simd.hpp"
#include "plan/stages/frame.hpp"

namespace hopsize::cpu {

template <class T>
class Phases {
 public:
  /// Empty where a tile of the frames is faster: runs that straddle cache lines repay only three
  /// frames over each sample. The rows then take less room than that tile.
  static std::optional<Phases> of(const Simd<T>& simd, const stage::FrameShape& shape) {
    const int rest = shape.win_length() % shape.hop;
    const bool suits = simd.split_phases != nullptr && shape.hop >= kGroup &&
                       shape.hop <= shape.win_length() / 3 && (rest == 0 || rest >= kGroup);
    return suits ? std::optional(Phases(simd, shape)) : std::nullopt;
  }

  /// Where the rows have a sample of the frames.
  [[nodiscard]] int place(int sample) const {
    const int index = sample - window_offset_;
    return index >= 0 && index < window_ ? index % hop_ * stride_ + index / hop_ : zeros();
  }

  /// From the first frame's window on.
  void fill(const T* samples, T* rows) const {
    simd_->split_phases(samples, (simd_->lanes - 1) * hop_ + window_, hop_, stride_, rows);
    std::fill_n(rows + zeros(), simd_->lanes, 0);
  }

 private:
  Phases(const Simd<T>& simd, const stage::FrameShape& shape)
      : simd_(&simd),
        hop_(shape.hop),
        window_(shape.win_length()),
        window_offset_(shape.window_offset),
        stride_(simd.lanes + detail::round_up((window_ - 1) / hop_, kGroup)) {}

  [[nodiscard]] int zeros() const { return hop_ * stride_; }

  const Simd<T>* simd_;
  int hop_;
  int window_;
  int window_offset_;
  int stride_;
};

}  // namespace hopsize::cpu
