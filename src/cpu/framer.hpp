#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "cpu/frame_fft.hpp"
#include "cpu/in_frame_fft.hpp"
#include "cpu/phases.hpp"
#include "cpu/samples.hpp"
#include "plan/stages/frame.hpp"

namespace hopsize::cpu {

using detail::Job;

/// The sample that a position in the padding repeats.
inline std::int64_t repeated_sample(std::int64_t position, std::int64_t length, PadMode mode) {
  if (mode == PadMode::edge || length == 1) {
    return std::clamp<std::int64_t>(position, 0, length - 1);
  }
  const int doubled_end = mode == PadMode::symmetric ? 1 : 0;
  const std::int64_t period = 2 * (length - 1 + doubled_end);
  const std::int64_t phase = position - detail::floor_div(position, period) * period;
  return phase < length ? phase : period - doubled_end - phase;
}

/// The transform of a plan's frames: one of the two. The plan alone picks it, since they round
/// differently.
template <class T>
struct ForwardFft {
  ForwardFft(const Simd<T>& simd, const stage::Frame& plan, BinForm bin_form, bool needs_tile);

  BinForm form;
  std::optional<FrameFft<T>> of_tile;
  std::shared_ptr<const InFrameFft<T>> in_frame;
  /// If whole tiles are read that way, and where `of_tile` then finds its samples.
  std::optional<Phases<T>> phases;
  std::vector<int> phase_places;
};

/// One thread's way from samples to spectra. Frames that are not plain runs of T are first made so
/// in a staging buffer, and then take the same steps as the others.
template <class T>
class Framer {
 public:
  /// `fft` is null if only frames are wanted.
  Framer(const Simd<T>& simd, const stage::Frame& plan, const ForwardFft<T>* fft,
         const Samples<T>& samples, Scratch& scratch);

  /// Whether the tile lies wholly in the zeros that extend its clip.
  [[nodiscard]] bool is_silent(const Tile& tile) const;

  /// In both, spare lanes repeat a frame, and the result is the caller's to change.
  /// The frames are not yet windowed.
  [[nodiscard]] T* frames(const Tile& tile);
  [[nodiscard]] T* spectra(const Tile& tile);

  /// For a transform `in_frame`: each frame's bins go to its target, after Simd::raise.
  void spectra(const Tile& tile, T* const* targets, T epsilon = 0, double exponent = 1);

  /// Works through its queue during the next transform.
  Prefetcher& prefetcher() { return workspace_.upcoming; }

 private:
  [[nodiscard]] bool is_contiguous() const;
  /// The samples where they lie, or null unless they are a run of T.
  [[nodiscard]] const T* in_place(std::int64_t clip, const Range& wanted) const;
  void locate(const Tile& tile);
  /// Each used lane's window of samples, as a transform `in_frame` takes them.
  std::span<const T* const> whole_frames(const Tile& tile);
  void transform_in_frame(const Tile& tile);
  void copy_padded(std::int64_t clip, const Range& wanted, T* to) const;
  void copy_inside(std::int64_t clip, const Range& wanted, T* to) const;

  const Simd<T>& simd_;
  const stage::Frame& plan_;
  const ForwardFft<T>* fft_;
  Samples<T> samples_;
  typename FrameFft<T>::Workspace workspace_;
  typename InFrameFft<T>::Workspace in_frame_;
  int spectra_size_ = 0;
  T* spectra_ = nullptr;
  T* frames_;
  T* staging_;
  std::array<const T*, kMaxLanes> sources_ = {};
};

}  // namespace hopsize::cpu
