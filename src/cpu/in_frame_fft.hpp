#pragma once

// Windowed real FFTs with one frame across the lanes, which keeps a long transform in the cache.

#include <array>
#include <memory>
#include <span>

#include "cpu/frame_fft.hpp"

namespace hopsize::cpu {

/// Past this size, a tile is too large for any cache.
inline constexpr int kLongestInTile = 65536;

/// Tables for one size, window and direction. Any number of threads may share them.
template <class T>
class InFrameFft {
 public:
  struct Workspace {
    Split<T> rows;
    Split<T> folded;
    /// A whole frame, where the caller's own is too short to be read.
    T* padded = nullptr;
    /// Row 0 of each frame, then as a tile, and the tile's bins.
    std::array<T*, kMaxLanes> first_rows = {};
    T* first_samples = nullptr;
    T* first_bins = nullptr;
    typename FrameFft<T>::Workspace first = {};
  };

  /// Null if a FrameFft is faster. `needs_tile` says that other steps want a frame in each lane.
  /// Neither direction is normalised. The window lies at `offset` in the frame.
  static std::shared_ptr<const InFrameFft> choose(const Simd<T>& simd, int size,
                                                  std::span<const double> window, int offset,
                                                  Direction direction, BinForm form,
                                                  bool needs_tile);

  virtual ~InFrameFft() = default;

  [[nodiscard]] virtual Workspace take_workspace(Scratch& scratch) const = 0;

  /// From each frame's window of samples to its bins in order: real, or pairs of parts. `exponent`
  /// and `epsilon` are those of Simd::raise.
  virtual void forward(std::span<const T* const> sources, Workspace& workspace,
                       Prefetcher& upcoming, T* const* targets, T epsilon,
                       double exponent) const = 0;
  /// The same to a tile of powers, whose spare lanes repeat a frame.
  virtual void forward(std::span<const T* const> sources, Workspace& workspace,
                       Prefetcher& upcoming, T* tile) const = 0;
  /// Adds each frame's window of samples to the sums, `hop` after the one before.
  virtual void inverse(std::span<const T* const> spectra, Workspace& workspace,
                       Prefetcher& upcoming, int hop, T* sums) const = 0;
};

}  // namespace hopsize::cpu
