#include "cpu/in_frame_rows.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "cpu/arrays.hpp"
#include "plan/factorization.hpp"

namespace hopsize::cpu {

template <class T>
bool InFrameRows<T>::suits(const Simd<T>& simd, int size, bool needs_tile, bool writes_pairs) {
  // Measured on AMD Zen 3 and Zen 4, and on Sapphire Rapids. Transpositions cost more as vectors
  // widen, so that 16 lanes gain only with whole blocks of columns, and without turning the bins
  // into a tile. For long frames, the tables of 8 lanes take most of the cache that they save, and
  // the rows of a multiple of 16384 share a cache set.
  const bool gains_when_long = !needs_tile && !writes_pairs && size % 16384 != 0;
  const bool gains =
      size > kLongestInTile ||
      (simd.lanes == 8 ? size >= 640 && (size <= 8192 || gains_when_long)
                       : size >= 16384 || (size >= 1024 && size % 512 == 0 && !needs_tile));
  return simd.in_frame && gains && size % (4 * simd.lanes) == 0;
}

template <class T>
InFrameRows<T>::InFrameRows(const Simd<T>& simd, int size, std::span<const double> window,
                            int offset, Direction direction, BinForm form)
    : simd_(simd),
      steps_(*simd.in_frame),
      size_(size),
      radix_(2 * simd.lanes),
      columns_(size / radix_),
      window_offset_(offset),
      window_length_(static_cast<int>(window.size())),
      parts_(form == BinForm::complex ? 2 : 1),
      block_steps_(
          size < 2048 ? 0 : steps_in_block(simd.lanes) * detail::ceil_div(columns_, simd.lanes)),
      factors_(hwy::AllocateAligned<T>(2 * radix_ * detail::round_up(columns_, simd.lanes))),
      row_fft_(simd, columns_),
      first_row_fft_(simd, columns_, std::vector<double>(columns_, 1), 0, direction, form) {
  const int lanes = simd.lanes;
  const bool forward = direction == Direction::forward;
  std::vector<double> whole_window(size);
  std::ranges::copy(window, whole_window.begin() + offset);
  for (int next = 0; next < columns_; next += lanes) {
    for (int lane = 0; lane < lanes; ++lane) {
      const int column = std::min(next, columns_ - lanes) + lane;
      T* factors = &factors_[2 * radix_ * next + lane];
      // The last block may overlap the one before, whose samples must not be added twice.
      for (int j = 0; j < radix_; ++j) {
        factors[j * lanes] =
            forward || column >= next ? static_cast<T>(whole_window[j * columns_ + column]) : 0;
      }
      for (int k = 1; k <= lanes; ++k) {
        const std::complex<double> twiddle = detail::twiddle((forward ? k : -k) * column, size);
        factors[(radix_ + 2 * k - 2) * lanes] = static_cast<T>(twiddle.real());
        factors[(radix_ + 2 * k - 1) * lanes] = static_cast<T>(twiddle.imag());
      }
    }
  }
  for (const int q : row_fft_.bins()) {
    const int square = 2 * q < columns_ ? 2 * q : 2 * (columns_ - q) - 1;
    squares_.push_back((square * lanes + 1) * lanes);
  }
}

template <class T>
auto InFrameRows<T>::take_workspace(Scratch& scratch) const -> Workspace {
  Workspace workspace{.rows = row_fft_.take_row(scratch), .folded = row_fft_.take_row(scratch)};
  if (window_length_ < size_) {
    workspace.padded = scratch.take<T>(size_);
    std::fill_n(workspace.padded, size_, 0);
  }
  for (int lane = 0; lane < simd_.lanes; ++lane) {
    workspace.first_rows[lane] = scratch.take<T>(columns_);
  }
  workspace.first_samples = scratch.take<T>(detail::round_up(columns_, kGroup) * simd_.lanes);
  workspace.first_bins = scratch.take<T>(spectra_size(columns_, BinForm::complex, simd_.lanes));
  workspace.first = first_row_fft_.take_workspace(scratch);
  return workspace;
}

template <class T>
const T* InFrameRows<T>::whole_frame(const T* source, Workspace& workspace) const {
  if (workspace.padded == nullptr) {
    return source;
  }
  std::copy_n(source, window_length_, workspace.padded + window_offset_);
  return workspace.padded;
}

template <class T>
void InFrameRows<T>::transform_first_rows(std::size_t frames, Workspace& workspace) const {
  std::array<T*, kMaxLanes> rows = workspace.first_rows;
  std::fill(rows.begin() + frames, rows.end(), rows[0]);
  simd_.gather(rows.data(), columns_, 0, {columns_}, workspace.first_samples);
  first_row_fft_.forward(workspace.first_samples, workspace.first, workspace.first_bins);
}

template <class T>
void InFrameRows<T>::forward(std::span<const T* const> sources, Workspace& workspace,
                             Prefetcher& upcoming, T* const* targets, T epsilon,
                             double exponent) const {
  const int lanes = simd_.lanes;
  const Split<T> folded{workspace.folded.re, parts_ == 2 ? workspace.folded.im : nullptr};
  const bool roots = exponent == 0.5;
  upcoming.spread_over((3 + block_steps_) * static_cast<int>(sources.size()));
  for (std::size_t frame = 0; frame < sources.size(); ++frame) {
    upcoming.step();
    const T* samples = whole_frame(sources[frame], workspace);
    const BlockPass<T> pass = blocks(workspace, frame, upcoming);
    if (roots && frame > 0) {
      steps_.forward_blocks_beside_roots(samples, pass, {folded.re, epsilon, targets[frame - 1]});
    } else if (parts_ == 2 && size_ * lanes >= 1 << 17) {
      // Such a tile's bins are more than the Prefetcher takes.
      steps_.forward_blocks_beside_prefetches(samples, pass, targets[frame]);
    } else {
      steps_.forward_blocks(samples, pass);
    }
    upcoming.step();
    row_fft_.run(workspace.rows, folded);
    upcoming.step();
    if (parts_ == 2) {
      steps_.unfold(folded, columns_, targets[frame]);
    } else if (exponent != 1 && !roots) {
      simd_.raise(folded.re, columns_, epsilon, exponent);
      steps_.unfold_powers({folded.re, 0, targets[frame]}, columns_, false);
    } else if (!roots || frame + 1 == sources.size()) {
      steps_.unfold_powers({folded.re, epsilon, targets[frame]}, columns_, roots);
    }
  }
  upcoming.clear();
  transform_first_rows(sources.size(), workspace);
  if (parts_ == 1) {
    simd_.raise(workspace.first_bins, columns_ / 2 + 1, epsilon, exponent);
  }
  for (std::size_t frame = 0; frame < sources.size(); ++frame) {
    for (int part = 0; part < parts_; ++part) {
      const T* from = workspace.first_bins + part * lanes + frame;
      T* to = targets[frame] + part;
      for (std::ptrdiff_t j = 0; j <= columns_ / 2; ++j) {
        to[j * radix_ * parts_] = from[j * lanes * parts_];
      }
    }
  }
}

template <class T>
void InFrameRows<T>::forward(std::span<const T* const> sources, Workspace& workspace,
                             Prefetcher& upcoming, T* tile) const {
  const int lanes = simd_.lanes;
  const int frames = static_cast<int>(sources.size());
  upcoming.spread_over((2 + block_steps_) * frames);
  for (int frame = 0; frame < frames; ++frame) {
    upcoming.step();
    steps_.forward_blocks(whole_frame(sources[frame], workspace),
                          blocks(workspace, frame, upcoming));
    upcoming.step();
    row_fft_.run(workspace.rows, Destination<T>{tile + frame * lanes, nullptr, squares_.data()});
  }
  upcoming.clear();
  if (frames < lanes) {
    T* spare = tile + (1 + frames) * lanes;
    for (int lane = frames; lane < lanes; ++lane, spare += lanes) {
      simd_.write(tile + lanes, {columns_, lanes, lanes * lanes, lanes * lanes}, data_type_of<T>(),
                  spare);
    }
  }
  steps_.unfold_squares(tile, columns_);
  transform_first_rows(frames, workspace);
  simd_.write(workspace.first_bins, {columns_ / 2 + 1, lanes, lanes, radix_ * lanes},
              data_type_of<T>(), tile);
}

template <class T>
void InFrameRows<T>::inverse(std::span<const T* const> spectra, Workspace& workspace,
                             Prefetcher& upcoming, int hop, T* sums) const {
  const int lanes = simd_.lanes;
  for (int lane = 0; lane < lanes; ++lane) {
    const T* from = spectra[lane < std::ssize(spectra) ? lane : 0];
    T* to = workspace.first_bins + lane;
    for (int j = 0; j <= columns_ / 2; ++j, from += 2 * radix_, to += 2 * lanes) {
      to[0] = from[0];
      to[lanes] = from[1];
    }
  }
  first_row_fft_.inverse(workspace.first_bins, workspace.first, workspace.first_samples);
  simd_.scatter(workspace.first_samples, columns_, workspace.first_rows.data());
  upcoming.spread_over((3 + block_steps_) * static_cast<int>(spectra.size()));
  for (std::size_t frame = 0; frame < spectra.size(); ++frame, sums += hop) {
    upcoming.step();
    steps_.fold(spectra[frame], columns_, workspace.folded);
    upcoming.step();
    row_fft_.run(workspace.folded.swapped(), workspace.rows.swapped());
    upcoming.step();
    if (workspace.padded == nullptr) {
      steps_.inverse_blocks(blocks(workspace, frame, upcoming), sums);
      continue;
    }
    T* window = workspace.padded + window_offset_;
    std::copy_n(sums, window_length_, window);
    steps_.inverse_blocks(blocks(workspace, frame, upcoming), workspace.padded);
    std::copy_n(window, window_length_, sums);
  }
  upcoming.clear();
}

template class InFrameRows<float>;
template class InFrameRows<double>;

}  // namespace hopsize::cpu
