#pragma once

#include <array>
#include <functional>
#include <vector>

#include "gpu/kernels/group.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {

/// One thread's butterfly in one pass along the rows. Passes work in place, so a row's bins end
/// up in digit-reversed order. An inverse runs the same passes backwards.
class RowButterfly {
 public:
  static int count(const TileShape& shape, const Lines& lines, int pass);

  RowButterfly(Group& group, const Lines& lines, int pass, Int item);

  [[nodiscard]] int radix() const { return radix_; }
  /// The last part of the rows may have fewer lines than the others.
  [[nodiscard]] Bool exists() const;
  [[nodiscard]] Int slot() const { return group_.slot_of_line(line_of_tile_); }
  [[nodiscard]] Int row() const { return group_.row_of_line(line_of_tile_); }
  /// In the last pass, output t is bin first_bin() + t * N / radix of the two-sided spectrum.
  [[nodiscard]] Int first_bin() const;
  /// Its number among those of a frame that have different twiddles, and how many those are.
  [[nodiscard]] Int kind() const;
  [[nodiscard]] int kinds() const { return outer_blocks_ * blocks_ * twiddled_rows(); }
  /// What first_bin() is for a kind.
  [[nodiscard]] int first_bin_of(int kind) const;

  /// `may_cross` marks the side on which a part's first pass reaches the rows in scratch memory.
  [[nodiscard]] std::vector<Complex> load(bool may_cross = false) const;
  [[nodiscard]] std::vector<Float> load_reals() const { return load_part(parts(false)[0], "re"); }
  void store(const std::vector<Complex>& values, bool may_cross = false) const;
  [[nodiscard]] std::vector<Complex> forward(std::vector<Complex> values) const;
  [[nodiscard]] std::vector<Complex> inverse(const std::vector<Complex>& values) const;
  /// Its own `count` entries of a table that is made of each first_bin().
  [[nodiscard]] std::vector<Complex> look_up(
      int count, const std::function<std::complex<double>(int first_bin, int index)>& value) const;

 private:
  /// What the passes before this one have made of the frequency, for a block of the row.
  template <class Index>
  Index frequency(Index row, Index outer_block, Index block) const;
  /// A row's convolution is a transform by itself, with the same twiddles in every row.
  [[nodiscard]] int twiddled_rows() const {
    return group_.shape.convolves_rows() ? 1 : group_.shape.rows();
  }
  [[nodiscard]] bool has_few_lines() const { return lines_.count < kLinesOverBanks; }
  [[nodiscard]] int bins_apart() const {
    return group_.shape.convolves_rows() ? 1 : group_.shape.column_radix;
  }
  [[nodiscard]] std::int64_t size() const {
    return std::int64_t{bins_apart()} * group_.shape.row_length();
  }
  [[nodiscard]] bool crosses() const;
  /// Real and imaginary, of its line or of that line's place in the rows.
  [[nodiscard]] std::array<Floats, 2> parts(bool is_outer) const;
  [[nodiscard]] std::vector<Float> load_part(const Floats& part, const char* name) const;
  [[nodiscard]] std::vector<Complex> twiddles() const;

  Group& group_;
  Lines lines_;
  int pass_;
  int radix_;
  /// Of a row, before it was cut into these lines; and of such a line.
  int outer_blocks_;
  int blocks_;
  int stride_;
  int width_;
  Int line_;
  Int line_of_tile_;
  Int outer_block_;
  Int block_;
  Int position_;
};

/// Whether the frame in a slot needs computing.
using SlotFilter = std::function<Bool(Int slot)>;

/// The passes that are left of these lines and come before `end`, each followed by a barrier.
void forward_row_passes(Group& group, const Lines& lines, int end, const SlotFilter& is_live);
/// The same passes undone, last first.
void inverse_row_passes(Group& group, const Lines& lines, int end, const SlotFilter& is_live);

/// A convolution's passes that are left of these lines, its response, and the way back.
void filter_lines(Group& group, const Lines& lines, const detail::Bluestein& bluestein,
                  const SlotFilter& is_live);
/// Convolves each frame's one row with Bluestein's response, but for the pass in the columns.
void convolve_rows(Group& group, const detail::Bluestein& bluestein, const SlotFilter& is_live);

/// Record `index` of a table of complex values.
std::vector<Complex> look_up(
    Group& group, Int index, int entries, int record_size,
    const std::function<std::complex<double>(int entry, int field)>& value);

}  // namespace hopsize::gpu
