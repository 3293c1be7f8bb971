#pragma once

// Windowed real FFTs with one frame across the lanes, which keeps a long transform in the
// first-level cache and turns its values only once. The split is FrameFft's, with R = 2 * lanes.
// The columns are read where they lie, a block of `lanes` at a time. A transposition then puts
// rows 1 to R/2 in the lanes, where lane l of result q is bin R * q + l + 1, or its mirror image.
// Row 0 is real, and is transformed for a whole tile by a FrameFft of size M.

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "cpu/frame_fft.hpp"

namespace hopsize::cpu {

/// Tables for one size, window and direction. Any number of threads may share them.
template <class T>
class InFrameFft {
 public:
  struct Workspace {
    Split<T> rows;
    Split<T> folded;
    /// A whole frame, for a window that is shorter.
    T* padded = nullptr;
    /// Row 0 of each frame, then as a tile, and the tile's bins.
    std::array<T*, kMaxLanes> first_rows = {};
    T* first_samples = nullptr;
    T* first_bins = nullptr;
    typename FrameFft<T>::Workspace first = {};
  };

  /// Whether it takes this size, and is faster than a FrameFft. `needs_tile` says that later steps
  /// want a frame in each lane.
  static bool suits(const Simd<T>& simd, int size, bool needs_tile);

  /// Neither direction is normalised. The window lies at `offset` in the frame.
  InFrameFft(const Simd<T>& simd, int size, std::span<const double> window, int offset,
             Direction direction, BinForm form);

  [[nodiscard]] Workspace take_workspace(Scratch& scratch) const;

  /// From each frame's window of samples to its bins in order: real, or pairs of parts. `exponent`
  /// and `epsilon` are those of Simd::raise.
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* const* targets, T epsilon, double exponent) const;
  /// The same to a tile of powers, whose spare lanes repeat a frame.
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* tile) const;
  /// Adds each frame's window of samples to the sums, `hop` after the one before.
  void inverse(std::span<const T* const> spectra, Workspace& workspace, Prefetcher& upcoming,
               int hop, T* sums) const;

 private:
  [[nodiscard]] BlockPass<T> blocks(const Workspace& workspace, std::size_t frame) const {
    return {workspace.rows, workspace.first_rows[frame], factors_.get(), columns_};
  }
  const T* whole_frame(const T* source, Workspace& workspace) const;
  void transform_first_rows(std::size_t frames, Workspace& workspace) const;

  const Simd<T>& simd_;
  const InFrameLoops<T>& steps_;
  int size_;
  int radix_;
  int columns_;
  int window_offset_;
  int window_length_;
  int parts_;
  std::shared_ptr<T[]> factors_;
  RowFft<T> row_fft_;
  FrameFft<T> first_row_fft_;
  /// For each position of the rows, the square of a tile that `unfold_squares` expects it in.
  std::vector<int> squares_;
};

}  // namespace hopsize::cpu
