#pragma once

// Windowed real FFTs of a tile. A size N = R x M is M real DFTs of size R down the columns,
// a twiddle, and R/2 + 1 complex FFTs of size M along the rows. Row r holds the bins r + R * j, and
// those past N/2 are the conjugates of the ones that no row holds, so nothing needs untangling.
// A size that is little more than a large prime is a convolution on one long row.

#include <functional>
#include <span>
#include <vector>

#include "cpu/prefetcher.hpp"
#include "cpu/row_fft.hpp"

namespace hopsize::cpu {

/// A power spectrum has one vector for each bin; a complex one a real and then an imaginary one.
enum class BinForm { power, complex };

/// The scalars that a forward transform needs for a tile's bins, with spare bins: for duplicates,
/// and to fill a group.
constexpr int spectra_size(int size, BinForm form, int lanes) {
  return (size / 2 + kGroup) * (form == BinForm::complex ? 2 : 1) * lanes;
}

enum class Direction { forward, inverse };

/// Tables for one size, window and direction. Any number of threads may share them.
template <class T>
class FrameFft {
 public:
  struct Workspace {
    T* rows = nullptr;
    Split<T> row;
    Split<T> other_row;
    /// What the caller will need after the next transform.
    Prefetcher upcoming = {};
  };

  /// For each sample, in the unit of `pass_cost`.
  static double cost(const Simd<T>& simd, int size);

  /// Neither direction is normalised. The window lies at `offset` in the frame.
  FrameFft(const Simd<T>& simd, int size, std::span<const double> window, int offset,
           Direction direction, BinForm form);

  [[nodiscard]] Workspace take_workspace(Scratch& scratch) const;

  void forward(T* frame, Workspace& workspace, T* bins) const;

  /// Whether `forward` can also read each lane's window of samples where it lies. They then go
  /// straight to the rows, and the columns are transformed in place.
  [[nodiscard]] bool can_gather() const;
  void forward(const T* const* sources, Workspace& workspace, T* bins) const;

  /// For samples that lie in any other way: the table of `place(n)` for each of a frame's. Empty
  /// for a convolution.
  [[nodiscard]] std::vector<int> places(const std::function<int(int)>& place) const;
  void forward(T* samples, const std::vector<int>& places, Workspace& workspace, T* bins) const;

  /// Overwrites the bins.
  void inverse(T* bins, Workspace& workspace, T* frame) const;

 private:
  void plan_columns(std::span<const double> window, Direction direction);
  void plan_rows(Direction direction);
  void plan_convolution(std::span<const double> window, Direction direction);

  [[nodiscard]] Split<T> row_of(const Workspace& workspace, int index) const;
  [[nodiscard]] Destination<T> destination(T* bins, int row) const;
  [[nodiscard]] int row_count() const { return column_radix_->size / 2 + 1; }
  /// Between the workspace's rows and samples in rows that lie `stride` apart, or at `places`.
  void run_columns(void (*pass)(const ColumnPass<T>&), T* samples, std::ptrdiff_t stride,
                   Workspace& workspace, const int* places = nullptr) const;
  void finish_rows(Workspace& workspace, T* bins) const;
  /// Leaves the product of spectra in workspace.row, one inverse transform short of the result.
  void convolve(const Split<T>& input, int count, Workspace& workspace) const;
  void make_ends_real(T* bins) const;

  const Simd<T>& simd_;
  int size_;
  int bins_;
  int window_offset_;
  int window_length_;
  BinForm form_;
  int bin_stride_;

  /// Null for a convolution.
  const RealRadix<T>* column_radix_ = nullptr;
  std::vector<T> column_factors_;
  RowFft<T> row_fft_;
  int row_stride_ = 0;
  int rows_together_ = 1;
  /// Of the Prefetcher, in a transform.
  int steps_ = 0;
  /// For each position of each row, its bin's place in a spectrum and the sign that unfolds it.
  std::vector<int> offsets_;
  std::vector<T> signs_;

  std::vector<T> chirp_in_;
  std::vector<T> response_;
  std::vector<T> chirp_out_;
};

}  // namespace hopsize::cpu
