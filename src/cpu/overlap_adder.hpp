#pragma once

#include <optional>
#include <span>

#include "cpu/bin_gradient.hpp"
#include "cpu/in_frame_fft.hpp"
#include "cpu/tile_io.hpp"

namespace hopsize::cpu {

/// What threads share. It has one of the two transforms.
template <class T>
struct InverseTables {
  InverseTables(const Kernels<T>& simd, const detail::SynthesisPlan& synthesis,
                std::span<const double> window);

  const Kernels<T>& kernels;
  const detail::SynthesisPlan& plan;
  std::optional<FrameFft<T>> of_tile;
  std::optional<InFrameFft<T>> in_frame;
  std::optional<BinGradient<T>> gradient;
};

/// One thread's way from consecutive tiles of spectra to the sums of their windowed frames.
template <class T>
class OverlapAdder {
 public:
  OverlapAdder(const InverseTables<T>& tables, const detail::Spectra& spectra, Scratch& scratch);

  /// Writes the lanes * hop sums from the tile's start on, and may overwrite a frame's overhang
  /// after them.
  void add(const Tile& tile, T* sums);
  /// The win_length - hop sums that follow those.
  [[nodiscard]] const T* carry() const { return carry_; }

  Prefetcher& prefetcher() { return workspace_.upcoming; }

 private:
  [[nodiscard]] T* bins(const Tile& tile) const;
  void add_tile(const Tile& tile, T* sums);
  void add_frames(const Tile& tile, T* sums);

  const InverseTables<T>& tables_;
  const detail::Spectra& spectra_;
  int lanes_;
  int hop_;
  int overhang_;
  SpectraReader<T> reader_;
  typename FrameFft<T>::Workspace workspace_;
  typename InFrameFft<T>::Workspace in_frame_;
  /// A tile of samples, or the bins of each frame.
  T* frames_;
  T* carry_;
};

}  // namespace hopsize::cpu
