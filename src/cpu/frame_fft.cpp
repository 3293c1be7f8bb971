#include "cpu/frame_fft.hpp"

#include <algorithm>
#include <cmath>

#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

/// Enough to repay a pass's setup, and few enough to keep prefetches flowing between the calls.
constexpr int kColumnsTogether = 8;

/// Each doubling past the second-level cache slows the trips through this many vectors.
template <class T>
double doublings(const Simd<T>& simd, double vectors) {
  return std::max(std::log2(vectors * simd.lanes * sizeof(T) / (512 << 10)), 0.0);
}

/// For each sample. A null radix stands for the convolution.
template <class T>
double split_cost(const Simd<T>& simd, int size, const RealRadix<T>* radix) {
  if (radix == nullptr) {
    const int length = detail::bluestein_length(size, size / 2 + 1);
    return 2.0 * length / size * (2 * RowFft<T>::cost(simd, length) + 6) *
           (1 + doublings(simd, 4.0 * length) / 2);
  }
  const int rows = radix->size / 2 + 1;
  const int columns = size / radix->size;
  const double slowness = detail::is_smooth(size) ? 1 : 1 + doublings(simd, 8.0 * columns) / 2;
  return pass_cost(radix->size, false, simd.registers) +
         2.0 * rows / radix->size * RowFft<T>::cost(simd, columns) * slowness;
}

template <class T>
const RealRadix<T>* cheapest_column_radix(const Simd<T>& simd, int size) {
  const RealRadix<T>* best = nullptr;
  double least = split_cost(simd, size, best);
  for (const RealRadix<T>& radix : simd.radices.real) {
    if (size % radix.size == 0 && split_cost(simd, size, &radix) < least) {
      least = split_cost(simd, size, &radix);
      best = &radix;
    }
  }
  return best;
}

}  // namespace

template <class T>
double FrameFft<T>::cost(const Simd<T>& simd, int size) {
  return split_cost(simd, size, cheapest_column_radix(simd, size)) + 6 +
         10 * doublings(simd, 2.0 * size);
}

template <class T>
FrameFft<T>::FrameFft(const Simd<T>& simd, int size, std::span<const double> window, int offset,
                      Direction direction, BinForm form)
    : simd_(simd),
      size_(size),
      bins_(size / 2 + 1),
      window_offset_(offset),
      window_length_(static_cast<int>(window.size())),
      form_(form),
      bin_stride_((form == BinForm::complex ? 2 : 1) * simd.lanes) {
  std::vector<double> whole_window(size);
  std::ranges::copy(window, whole_window.begin() + offset);
  // An inverse of one column reads the bins where they lie.
  const auto whole = std::ranges::find(simd.radices.real, size, &RealRadix<T>::size);
  const bool is_one_column = direction == Direction::inverse && whole != simd.radices.real.end();
  column_radix_ = is_one_column ? &*whole : cheapest_column_radix(simd, size);
  if (column_radix_ != nullptr) {
    plan_columns(whole_window, direction);
    plan_rows(direction);
  } else {
    plan_convolution(whole_window, direction);
  }
}

template <class T>
void FrameFft<T>::plan_columns(std::span<const double> window, Direction direction) {
  const int radix = column_radix_->size;
  const int columns = size_ / radix;
  for (int column = 0; column < columns; ++column) {
    for (int j = 0; j < radix; ++j) {
      column_factors_.push_back(static_cast<T>(window[j * columns + column]));
    }
    for (int k = 1; k <= radix / 2; ++k) {
      append(column_factors_,
             detail::twiddle((direction == Direction::forward ? k : -k) * column, size_));
    }
  }
}

template <class T>
void FrameFft<T>::plan_rows(Direction direction) {
  const int radix = column_radix_->size;
  row_fft_ = RowFft<T>(simd_, size_ / radix);
  row_stride_ = padded(detail::round_up(row_fft_.size(), can_gather() ? kGroup : 1)) * simd_.lanes;
  const bool forward = direction == Direction::forward;
  rows_together_ = forward ? row_fft_.rows_together() : 1;
  steps_ = detail::ceil_div(row_fft_.size(), kColumnsTogether) +
           detail::ceil_div(row_count(), rows_together_);
  for (int row = 0; row <= radix / 2; ++row) {
    const bool mirrors_itself = row == 0 || 2 * row == radix;
    for (int position = 0; position < row_fft_.size(); ++position) {
      const int bin = row + radix * (forward ? row_fft_.bins()[position] : position);
      const bool folded = bin >= bins_;
      const int place = forward && mirrors_itself ? bins_ : size_ - bin;
      offsets_.push_back((folded ? place : bin) * bin_stride_);
      signs_.push_back(folded ? -1 : 1);
    }
  }
}

template <class T>
void FrameFft<T>::plan_convolution(std::span<const double> window, Direction direction) {
  const bool forward = direction == Direction::forward;
  const detail::Bluestein plan =
      detail::make_bluestein(size_, forward ? size_ : bins_, forward ? bins_ : size_,
                             detail::bluestein_length(size_, bins_));
  row_fft_ = RowFft<T>(simd_, plan.length);
  for (const std::complex<double>& factor : plan.response) {
    append(response_, factor);
  }
  for (int n = 0; n < size_; ++n) {
    append(forward ? chirp_in_ : chirp_out_, plan.chirp[n] * window[n]);
  }
  for (int k = 0; k < bins_; ++k) {
    // The inverse is the real part of the forward transform of the conjugates, which are -i times
    // the bins with their parts swapped. A bin with a mirror image counts twice.
    const std::complex<double> weight(0, k == 0 || 2 * k == size_ ? -1 : -2);
    append(forward ? chirp_out_ : chirp_in_, forward ? plan.chirp[k] : plan.chirp[k] * weight);
  }
  for (const int bin : row_fft_.bins()) {
    offsets_.push_back(std::min(bin, bins_) * bin_stride_);
    signs_.push_back(1);
  }
}

template <class T>
auto FrameFft<T>::take_workspace(Scratch& scratch) const -> Workspace {
  if (column_radix_ == nullptr) {
    return {.row = row_fft_.take_row(scratch), .other_row = row_fft_.take_row(scratch)};
  }
  return {.rows = scratch.take<T>(2 * row_count() * row_stride_),
          .row = row_fft_.take_row(scratch),
          .other_row = {}};
}

template <class T>
Split<T> FrameFft<T>::row_of(const Workspace& workspace, int index) const {
  T* re = workspace.rows + 2 * index * row_stride_;
  return {re, re + row_stride_, simd_.lanes};
}

template <class T>
void FrameFft<T>::run_columns(void (*pass)(const ColumnPass<T>&), T* samples, std::ptrdiff_t stride,
                              Workspace& workspace, const int* places) const {
  const int columns = row_fft_.size();
  const int radix = column_radix_->size;
  for (int column = 0; column < columns; column += kColumnsTogether) {
    workspace.upcoming.step();
    pass({places == nullptr ? samples + column * simd_.lanes : samples, stride,
          workspace.rows + column * simd_.lanes, row_stride_,
          &column_factors_[column * column_factor_count(radix)],
          std::min(kColumnsTogether, columns - column),
          places == nullptr ? nullptr : places + column * radix});
  }
}

template <class T>
Destination<T> FrameFft<T>::destination(T* bins, int row) const {
  const int first = row * row_fft_.size();
  return {bins, form_ == BinForm::complex ? bins + simd_.lanes : nullptr, &offsets_[first],
          &signs_[first]};
}

template <class T>
void FrameFft<T>::make_ends_real(T* bins) const {
  if (form_ == BinForm::complex) {
    std::fill_n(bins + simd_.lanes, simd_.lanes, 0);
    if (size_ % 2 == 0) {
      std::fill_n(bins + (size_ + 1) * simd_.lanes, simd_.lanes, 0);
    }
  }
}

template <class T>
void FrameFft<T>::convolve(const Split<T>& input, int count, Workspace& workspace) const {
  workspace.upcoming.clear();
  const Split<T>& row = workspace.row;
  simd_.modulate(input, chirp_in_.data(), count, row);
  for (T* part : {row.re, row.im}) {
    std::fill(part + count * row.stride, part + row_fft_.size() * row.stride, 0);
  }
  row_fft_.run(row, workspace.other_row);
  simd_.modulate(workspace.other_row, response_.data(), row_fft_.size(), row);
}

template <class T>
void FrameFft<T>::finish_rows(Workspace& workspace, T* bins) const {
  for (int row = 0; row < row_count(); row += rows_together_) {
    workspace.upcoming.step();
    row_fft_.run_together(row_of(workspace, row), std::min(rows_together_, row_count() - row),
                          2 * row_stride_, destination(bins, row));
  }
  workspace.upcoming.clear();
  make_ends_real(bins);
}

template <class T>
void FrameFft<T>::forward(T* frame, Workspace& workspace, T* bins) const {
  const int lanes = simd_.lanes;
  if (column_radix_ != nullptr) {
    workspace.upcoming.spread_over(steps_);
    run_columns(column_radix_->forward, frame, row_fft_.size() * lanes, workspace);
    finish_rows(workspace, bins);
    return;
  }
  convolve({frame, nullptr, lanes}, size_, workspace);
  row_fft_.run(workspace.row.swapped(), destination(bins, 0));
  // Neither the swap nor the last chirp changes a magnitude.
  if (form_ == BinForm::complex) {
    const Split<T> result{bins, bins + lanes, bin_stride_};
    simd_.modulate(result.swapped(), chirp_out_.data(), bins_, result);
    make_ends_real(bins);
  }
}

template <class T>
bool FrameFft<T>::can_gather() const {
  const int columns = row_fft_.size();
  return column_radix_ != nullptr && (columns % kGroup == 0 || columns > 4 * kGroup);
}

template <class T>
void FrameFft<T>::forward(const T* const* sources, Workspace& workspace, T* bins) const {
  simd_.gather(sources, window_length_, window_offset_,
               {row_fft_.size(), column_radix_->size, row_stride_}, workspace.rows);
  workspace.upcoming.spread_over(steps_);
  run_columns(column_radix_->forward, workspace.rows, row_stride_, workspace);
  finish_rows(workspace, bins);
}

template <class T>
std::vector<int> FrameFft<T>::places(const std::function<int(int)>& place) const {
  std::vector<int> table;
  for (int column = 0; column_radix_ != nullptr && column < row_fft_.size(); ++column) {
    for (int sample = column; sample < size_; sample += row_fft_.size()) {
      table.push_back(place(sample));
    }
  }
  return table;
}

template <class T>
void FrameFft<T>::forward(T* samples, const std::vector<int>& places, Workspace& workspace,
                          T* bins) const {
  workspace.upcoming.spread_over(steps_);
  run_columns(column_radix_->forward_from_places, samples, 0, workspace, places.data());
  finish_rows(workspace, bins);
}

template <class T>
void FrameFft<T>::inverse(T* bins, Workspace& workspace, T* frame) const {
  const int lanes = simd_.lanes;
  if (row_fft_.size() == 1) {
    workspace.upcoming.spread_over(1);
    workspace.upcoming.step();
    column_radix_->inverse({frame, lanes, bins, lanes, column_factors_.data(), 1});
    workspace.upcoming.clear();
    return;
  }
  make_ends_real(bins);
  if (column_radix_ == nullptr) {
    convolve({bins + lanes, bins, bin_stride_}, bins_, workspace);
    row_fft_.run(workspace.row.swapped(), workspace.other_row.swapped());
    simd_.modulate(workspace.other_row, chirp_out_.data(), size_, {frame, nullptr, lanes});
    return;
  }
  const int columns = row_fft_.size();
  workspace.upcoming.spread_over(steps_);
  for (int row = 0; row < row_count(); ++row) {
    workspace.upcoming.step();
    simd_.collect({bins, bins + lanes}, &offsets_[row * columns], &signs_[row * columns], columns,
                  workspace.row);
    row_fft_.run(workspace.row.swapped(), row_of(workspace, row).swapped());
  }
  const int width = columns * lanes;
  // Rows that lie whole pages apart share a cache set, and would push out each other's half-written
  // lines.
  if (width * sizeof(T) % 4096 == 0 && lanes * sizeof(T) < 64) {
    run_columns(column_radix_->inverse, workspace.rows, row_stride_, workspace);
    for (int row = 0; row < column_radix_->size; ++row) {
      std::copy_n(workspace.rows + row * row_stride_, width, frame + row * width);
    }
  } else {
    run_columns(column_radix_->inverse, frame, width, workspace);
  }
  workspace.upcoming.clear();
}

template class FrameFft<float>;
template class FrameFft<double>;

}  // namespace hopsize::cpu
