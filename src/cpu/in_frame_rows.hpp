#pragma once

// FrameFft's split with one frame across the lanes, and R = 2 * lanes. It turns values only once.
// The columns are read where they lie, a block of `lanes` at a time. A transposition then puts
// rows 1 to R/2 in the lanes, where lane l of result q is bin R * q + l + 1, or its mirror image.
// Row 0 is real, and is transformed for a whole tile by a FrameFft of size M.

#include <vector>

#include "cpu/in_frame_fft.hpp"

namespace hopsize::cpu {

template <class T>
class InFrameRows final : public InFrameFft<T> {
 public:
  using Workspace = typename InFrameFft<T>::Workspace;

  /// Whether it takes this size, and is faster than a FrameFft. Complex bins are written as pairs.
  static bool suits(const Simd<T>& simd, int size, bool needs_tile, bool writes_pairs);

  InFrameRows(const Simd<T>& simd, int size, std::span<const double> window, int offset,
              Direction direction, BinForm form);

  [[nodiscard]] Workspace take_workspace(Scratch& scratch) const override;
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* const* targets, T epsilon, double exponent) const override;
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* tile) const override;
  void inverse(std::span<const T* const> spectra, Workspace& workspace, Prefetcher& upcoming,
               int hop, T* sums) const override;

 private:
  [[nodiscard]] BlockPass<T> blocks(const Workspace& workspace, std::size_t frame,
                                    Prefetcher& upcoming) const {
    return {workspace.rows, workspace.first_rows[frame], factors_.get(), columns_,
            block_steps_ > 0 ? &upcoming : nullptr};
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
  /// Of the Prefetcher. A short frame needs none: its lines come quickly enough between the calls.
  int block_steps_;
  std::shared_ptr<T[]> factors_;
  RowFft<T> row_fft_;
  FrameFft<T> first_row_fft_;
  /// For each position of the rows, the square of a tile that `unfold_squares` expects it in.
  std::vector<int> squares_;
};

}  // namespace hopsize::cpu
