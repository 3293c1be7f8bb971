#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "cpu/frame_fft.hpp"
#include "cpu/schedule.hpp"
#include "engine/jobs.hpp"
#include "plan/plans.hpp"

namespace hopsize::cpu {

/// The clips that frames are cut from.
struct Signal {
  ConstView samples;
  /// One for each clip, or one for all of them.
  std::span<const detail::ClipExtent> extents;
  std::int64_t first_start = 0;

  [[nodiscard]] const detail::ClipExtent& extent(std::int64_t clip) const {
    return extents[extents.size() == 1 ? 0 : clip];
  }
};

/// One thread's way from samples to spectra. Frames that are not plain runs of T are first made so
/// in a staging buffer, and then take the same steps as the others.
template <class T>
class Framer {
 public:
  /// `fft` is null if only frames are wanted.
  Framer(const Kernels<T>& kernels, const detail::FramingPlan& plan, const FrameFft<T>* fft,
         Scratch& scratch);

  /// Whether the tile lies wholly in the zeros that extend its clip.
  [[nodiscard]] bool is_silent(const Signal& signal, const Tile& tile) const;

  /// In both, spare lanes repeat a frame, and the result is the caller's to change.
  /// The frames are not yet windowed.
  [[nodiscard]] T* frames(const Signal& signal, const Tile& tile);
  [[nodiscard]] T* spectra(const Signal& signal, const Tile& tile);

  /// Works through its queue during the next transform.
  Prefetcher& prefetcher() { return workspace_.upcoming; }

 private:
  void locate(const Signal& signal, const Tile& tile);
  void stage(const Signal& signal, std::int64_t clip, const Range& wanted, T* to) const;
  void stage_inside(const Signal& signal, std::int64_t clip, const Range& wanted, T* to) const;

  const Kernels<T>& kernels_;
  const detail::FramingPlan& plan_;
  const FrameFft<T>* fft_;
  typename FrameFft<T>::Workspace workspace_;
  T* spectra_ = nullptr;
  T* frames_;
  T* staging_;
  std::array<const T*, kMaxLanes> sources_ = {};
};

}  // namespace hopsize::cpu
