#pragma once

#include <functional>
#include <vector>

#include "gpu/kernels/group.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {

/// One thread's butterfly in one pass along the rows. Passes work in place, so a row's bins end
/// up in digit-reversed order. An inverse runs the same passes backwards.
class RowButterfly {
 public:
  static int count(const TileShape& shape, int pass);

  RowButterfly(Group& group, int pass, Int item);

  [[nodiscard]] Int slot() const { return group_.slot_of_line(line_); }
  [[nodiscard]] Int row() const { return group_.row_of_line(line_); }
  /// In the last pass, output t is bin first_bin() + t * N / radix of the two-sided spectrum.
  [[nodiscard]] Int first_bin() const;

  [[nodiscard]] std::vector<Complex> load() const;
  void store(const std::vector<Complex>& values) const;
  [[nodiscard]] std::vector<Complex> forward(std::vector<Complex> values) const;
  [[nodiscard]] std::vector<Complex> inverse(const std::vector<Complex>& values) const;

 private:
  /// What the passes before this one have made of the frequency, for a block of the row.
  template <class Index>
  Index frequency(Index row, Index block) const;
  [[nodiscard]] std::vector<Complex> twiddles() const;

  Group& group_;
  int pass_;
  int radix_;
  int blocks_;
  int stride_;
  int width_;
  Int line_;
  Int block_;
  Int position_;
};

/// Whether the frame in a slot needs computing.
using SlotFilter = std::function<Bool(Int slot)>;

/// Passes `first` to `last`, exclusive, each followed by a barrier.
void forward_row_passes(Group& group, int first, int last, const SlotFilter& is_live);
/// The same passes undone, from last - 1 down to `first`.
void inverse_row_passes(Group& group, int first, int last, const SlotFilter& is_live);

/// Convolves each frame's one row with Bluestein's response.
void convolve_rows(Group& group, const detail::Bluestein& bluestein, const SlotFilter& is_live);

/// Entry `index` of the first `count` complex values.
Complex look_up(Group& group, Int index, int count,
                const std::function<std::complex<double>(int)>& value);

}  // namespace hopsize::gpu
