#pragma once

#include <optional>
#include <span>

#include "cpu/in_frame_fft.hpp"
#include "cpu/pipeline.hpp"
#include "cpu/polar_frames.hpp"

namespace hopsize::cpu {

/// What threads share. It has one of the two transforms.
template <class T>
struct InverseTables {
  InverseTables(const Simd<T>& loops, const stage::FrameShape& frame_shape,
                std::span<const double> window, bool needs_tile);

  const Simd<T>& simd;
  const stage::FrameShape& shape;
  std::optional<FrameFft<T>> of_tile;
  std::shared_ptr<const InFrameFft<T>> in_frame;
};

/// One thread's way from consecutive tiles of spectra to the sums of their windowed frames.
template <class T>
class OverlapAdder {
 public:
  OverlapAdder(const InverseTables<T>& tables, const Pipeline<T>& pipeline, const Job& job,
               Scratch& scratch);

  /// Writes the lanes * hop sums from the tile's start on, and may overwrite a frame's overhang
  /// after them.
  void add(const Tile& tile, T* sums);
  /// The win_length - hop sums that follow those.
  [[nodiscard]] const T* carry() const { return carry_; }

  Prefetcher& prefetcher() { return workspace_.upcoming; }

 private:
  void add_tile(const Tile& tile, T* sums);
  void prefetch_after(const Tile& tile);
  void add_frames(const Tile& tile, T* sums);

  const InverseTables<T>& tables_;
  const Job& job_;
  int lanes_;
  int hop_;
  int overhang_;
  Worker<T>& spectra_;
  /// Converting two arrays to bins takes about as long as their transform, and hides one's wait.
  Prefetcher* reader_prefetcher_;
  /// Each frame's bins are a run of pairs of T, which needs no reading.
  bool has_whole_frames_;
  std::optional<PolarFrames<T>> polar_;
  typename FrameFft<T>::Workspace workspace_;
  typename InFrameFft<T>::Workspace in_frame_;
  /// A tile of samples, or the bins of each frame.
  T* frames_;
  T* carry_;
};

}  // namespace hopsize::cpu
