#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "cpu/frame_fft.hpp"
#include "cpu/in_frame_fft.hpp"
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

/// The transform of a plan's frames: one of the two. The plan alone picks it, since they round
/// differently.
template <class T>
struct ForwardFft {
  ForwardFft(const Kernels<T>& kernels, const detail::FramingPlan& plan, BinForm bin_form,
             bool needs_tile);

  BinForm form;
  std::optional<FrameFft<T>> of_tile;
  std::optional<InFrameFft<T>> in_frame;
};

/// One thread's way from samples to spectra. Frames that are not plain runs of T are first made so
/// in a staging buffer, and then take the same steps as the others.
template <class T>
class Framer {
 public:
  /// `fft` is null if only frames are wanted.
  Framer(const Kernels<T>& kernels, const detail::FramingPlan& plan, const ForwardFft<T>* fft,
         Scratch& scratch);

  /// Whether the tile lies wholly in the zeros that extend its clip.
  [[nodiscard]] bool is_silent(const Signal& signal, const Tile& tile) const;

  /// In both, spare lanes repeat a frame, and the result is the caller's to change.
  /// The frames are not yet windowed.
  [[nodiscard]] T* frames(const Signal& signal, const Tile& tile);
  [[nodiscard]] T* spectra(const Signal& signal, const Tile& tile);

  /// For a transform `in_frame`: each frame's bins go to its target, after Kernels::raise.
  void spectra(const Signal& signal, const Tile& tile, T* const* targets, T epsilon = 0,
               double exponent = 1);

  /// Works through its queue during the next transform.
  Prefetcher& prefetcher() { return workspace_.upcoming; }

 private:
  void locate(const Signal& signal, const Tile& tile);
  void transform_in_frame(const Signal& signal, const Tile& tile);
  void stage(const Signal& signal, std::int64_t clip, const Range& wanted, T* to) const;
  void stage_inside(const Signal& signal, std::int64_t clip, const Range& wanted, T* to) const;

  const Kernels<T>& kernels_;
  const detail::FramingPlan& plan_;
  const ForwardFft<T>* fft_;
  typename FrameFft<T>::Workspace workspace_;
  typename InFrameFft<T>::Workspace in_frame_;
  int spectra_size_ = 0;
  T* spectra_ = nullptr;
  T* frames_;
  T* staging_;
  std::array<const T*, kMaxLanes> sources_ = {};
};

}  // namespace hopsize::cpu
