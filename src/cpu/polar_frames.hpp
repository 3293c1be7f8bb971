#pragma once

// Bins from magnitudes and phases that lie frame by frame. They are converted in the order of
// memory, where the arithmetic hides the wait for the next frame.

#include <array>
#include <optional>
#include <utility>

#include "cpu/arrays.hpp"
#include "cpu/schedule.hpp"
#include "engine/job.hpp"

namespace hopsize::cpu {

template <class T>
class PolarFrames {
 public:
  /// Empty for any other input, and for frames too short to repay a call for each.
  static std::optional<PolarFrames> of(const Simd<T>& simd, const ConstView& first,
                                       const std::optional<ConstView>& second,
                                       detail::InputForm form) {
    using detail::InputForm;
    const auto has_runs = [](const ConstView& array) {
      return holds<T>(array.type) && array.strides[2] == 1;
    };
    const bool suits = (form == InputForm::polar || form == InputForm::log_polar) &&
                       first.shape[2] >= 8 * simd.lanes && has_runs(first) && has_runs(*second);
    return suits ? std::optional(PolarFrames{simd, first, *second, form == InputForm::log_polar})
                 : std::nullopt;
  }

  /// From lane to lane of `read`'s room: an odd multiple of 16, which spreads the lanes over the
  /// cache.
  [[nodiscard]] int stride() const {
    return (detail::ceil_div(static_cast<int>(magnitudes.shape[2]), 8) | 1) * 16;
  }

  /// Each lane's bins as pairs of parts, in `room`. Spare lanes repeat a frame.
  std::array<const T*, kMaxLanes> read(const Tile& tile, T* room) const {
    const int bins = static_cast<int>(magnitudes.shape[2]);
    const PolarForm form = {is_logarithmic, true, magnitudes.strides[1], phases.strides[1]};
    for (int lane = 0; lane < tile.used_lanes(); ++lane) {
      const std::int64_t clip = tile.clip + lane / tile.frames;
      const std::int64_t frame = tile.first + lane % tile.frames;
      const T* sizes = element<T>(magnitudes, clip, frame, 0);
      const T* angles = element<T>(phases, clip, frame, 0);
      // The last vector overlaps the one before.
      for (const auto& [first, vectors] :
           {std::pair(0, bins / simd.lanes), std::pair(bins - simd.lanes, 1)}) {
        simd.from_polar(sizes + first, angles + first, vectors, form,
                        room + lane * stride() + 2 * first);
      }
    }
    return runs_from<const T>(room, stride(), tile.used_lanes());
  }

  const Simd<T>& simd;
  ConstView magnitudes;
  ConstView phases;
  bool is_logarithmic;
};

}  // namespace hopsize::cpu
