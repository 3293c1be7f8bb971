#pragma once

// Bluestein's convolution with one frame across the lanes, for sizes with a large prime factor.
// Each lane holds every lanes-th value. An FFT runs along the vectors, and the step across the
// lanes is undone at once, so no bin is ever put in order. An even size takes its samples as
// complex pairs, which shortens the convolution by a third.

#include <vector>

#include "cpu/in_frame_fft.hpp"

namespace hopsize::cpu {

template <class T>
class InFrameChirp final : public InFrameFft<T> {
 public:
  using Workspace = typename InFrameFft<T>::Workspace;

  /// For each sample, in the unit of `pass_cost`.
  static double cost(const Simd<T>& simd, int size);

  InFrameChirp(const Simd<T>& simd, int size, std::span<const double> window, int offset,
               Direction direction, BinForm form);

  [[nodiscard]] Workspace take_workspace(Scratch& scratch) const override;
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* const* targets, T epsilon, double exponent) const override;
  void forward(std::span<const T* const> sources, Workspace& workspace, Prefetcher& upcoming,
               T* tile) const override;
  void inverse(std::span<const T* const> spectra, Workspace& workspace, Prefetcher& upcoming,
               int hop, T* sums) const override;

 private:
  [[nodiscard]] int vectors(int values) const { return detail::ceil_div(values, simd_.lanes); }
  [[nodiscard]] bool in_pairs() const { return size_ % 2 == 0; }
  void plan_pairs(std::span<const std::complex<double>> chirp, std::span<const double> window,
                  bool forward);
  void make_ends_real(T* pairs) const;
  /// In workspace.rows, between the two chirps.
  void convolve(int values, Workspace& workspace, Prefetcher& upcoming) const;

  const Simd<T>& simd_;
  int size_;
  int bins_;
  int window_offset_;
  int window_length_;
  BinForm form_;
  RowFft<T> row_fft_;
  std::shared_ptr<T[]> sample_chirp_;
  std::shared_ptr<T[]> bin_chirp_;
  std::shared_ptr<T[]> squares_;
};

}  // namespace hopsize::cpu
