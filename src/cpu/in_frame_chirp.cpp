#include "cpu/in_frame_chirp.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <functional>

#include "cpu/arrays.hpp"
#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

/// The work on a convolution of this many vectors: there and back along and across the lanes, with
/// the transpositions and the chirps.
template <class T>
double convolution_cost(const Simd<T>& simd, int vectors) {
  const double across = pass_cost(simd.lanes, true, simd.registers);
  return 2.0 * vectors * simd.lanes * (2 * (RowFft<T>::cost(simd, vectors) + across) + 14);
}

/// Whole squares, which hold the convolution's inputs and outputs.
template <class T>
int convolution_vectors(const Simd<T>& simd, int size) {
  const int least =
      detail::ceil_div(size % 2 == 0 ? size : size + size / 2, simd.lanes * simd.lanes);
  int best = 0;
  for (int squares = least; best == 0 || squares <= least + least / 4; ++squares) {
    const int vectors = squares * simd.lanes;
    if (detail::is_smooth(squares) &&
        (best == 0 || convolution_cost(simd, vectors) < convolution_cost(simd, best))) {
      best = vectors;
    }
  }
  return best;
}

/// A vector of real parts, and then one of imaginary parts, for each `lanes` values.
template <class T>
std::shared_ptr<T[]> lane_table(int lanes, int count,
                                const std::function<std::complex<double>(int)>& value) {
  const int whole = detail::round_up(count, lanes);
  std::shared_ptr<T[]> table = hwy::AllocateAligned<T>(2 * whole);
  for (int index = 0; index < whole; ++index) {
    const std::complex<double> factor = index < count ? value(index) : 0;
    T* place = &table[2 * index - index % lanes];
    place[0] = static_cast<T>(factor.real());
    place[lanes] = static_cast<T>(factor.imag());
  }
  return table;
}

/// The same with two factors for each of `count` values.
template <class T>
std::shared_ptr<T[]> twin_table(
    int lanes, int count, const std::function<std::complex<double>(int, bool second)>& value) {
  return lane_table<T>(lanes, 2 * detail::round_up(count, lanes), [&](int index) {
    const int place = index / (2 * lanes) * lanes + index % lanes;
    return place < count ? value(place, index / lanes % 2 == 1) : 0;
  });
}

}  // namespace

template <class T>
double InFrameChirp<T>::cost(const Simd<T>& simd, int size) {
  // A frame makes a dozen calls, which a tile shares among its lanes.
  const double calls = 500.0 * simd.lanes;
  return (convolution_cost(simd, convolution_vectors(simd, size)) + calls) / size;
}

template <class T>
InFrameChirp<T>::InFrameChirp(const Simd<T>& simd, int size, std::span<const double> window,
                              int offset, Direction direction, BinForm form)
    : simd_(simd),
      size_(size),
      bins_(size / 2 + 1),
      window_offset_(offset),
      window_length_(static_cast<int>(window.size())),
      form_(form),
      row_fft_(simd, convolution_vectors(simd, size)) {
  const int lanes = simd.lanes;
  const int length = row_fft_.size() * lanes;
  std::vector<double> whole_window(size);
  std::ranges::copy(window, whole_window.begin() + offset);
  const bool forward = direction == Direction::forward;
  const int samples = in_pairs() ? size / 2 : size;
  const detail::Bluestein plan =
      detail::make_bluestein(samples, forward ? samples : bins_, forward ? bins_ : samples, length);
  if (in_pairs()) {
    plan_pairs(plan.chirp, whole_window, forward);
  } else {
    // The inverse is the real part of the forward transform of the conjugates, which are -i times
    // the bins with their parts swapped. A bin with a mirror image counts twice.
    sample_chirp_ =
        lane_table<T>(lanes, size, [&](int n) { return plan.chirp[n] * whole_window[n]; });
    bin_chirp_ = lane_table<T>(lanes, bins_, [&](int k) {
      return forward ? plan.chirp[k] : plan.chirp[k] * std::complex<double>(0, k == 0 ? -1 : -2);
    });
  }
  squares_ = lane_table<T>(lanes, 2 * length, [&](int index) {
    const int k = index / (2 * lanes * lanes) * lanes + index % lanes;
    const int run = index / lanes % (2 * lanes);
    return run < lanes ? detail::twiddle(run * k, length)
                       : plan.response[k + (run - lanes) * row_fft_.size()];
  });
}

template <class T>
void InFrameChirp<T>::plan_pairs(std::span<const std::complex<double>> chirp,
                                 std::span<const double> window, bool forward) {
  constexpr std::complex<double> kI(0, 1);
  const int pairs = size_ / 2;
  // The inverse is the forward transform between swapped parts.
  sample_chirp_ = twin_table<T>(simd_.lanes, pairs, [&](int n, bool second) {
    const std::complex<double> factor = second ? chirp[n] * kI : chirp[n];
    return forward ? factor * window[2 * n + (second ? 1 : 0)]
                   : std::complex(factor.imag() * window[2 * n], factor.real() * window[2 * n + 1]);
  });
  bin_chirp_ = twin_table<T>(simd_.lanes, forward ? bins_ : pairs, [&](int k, bool second) {
    const std::complex<double> weight = 1.0 + (second ? kI : -kI) * detail::twiddle(k, size_);
    return forward ? weight * (second ? std::conj(chirp[pairs - k]) : chirp[k]) / 2.0
                   : std::conj(weight * chirp[k]);
  });
}

template <class T>
auto InFrameChirp<T>::take_workspace(Scratch& scratch) const -> Workspace {
  const int room = 2 * vectors(bins_) * simd_.lanes;
  // Mirrored values are read from up to a vector before the first.
  const auto take_after_margin = [&, margin = 2 * simd_.lanes](int count) {
    T* const first = scratch.take<T>(margin + count);
    return std::fill_n(first, margin, 0);
  };
  const int part = padded(row_fft_.size()) * simd_.lanes;
  Workspace workspace{.rows = {take_after_margin(part), take_after_margin(part), simd_.lanes},
                      .folded = row_fft_.take_row(scratch),
                      .padded = take_after_margin(room),
                      .first_bins = scratch.take<T>(room)};
  std::fill_n(workspace.padded, room, 0);
  return workspace;
}

template <class T>
void InFrameChirp<T>::make_ends_real(T* pairs) const {
  pairs[1] = 0;
  if (size_ % 2 == 0) {
    pairs[size_ + 1] = 0;
  }
}

template <class T>
void InFrameChirp<T>::convolve(int values, Workspace& workspace, Prefetcher& upcoming) const {
  const Split<T>& rows = workspace.rows;
  for (T* part : {rows.re, rows.im}) {
    std::fill(part + vectors(values) * rows.stride, part + row_fft_.size() * rows.stride, 0);
  }
  upcoming.step();
  row_fft_.run(rows, workspace.folded);
  simd_.filter_squares(workspace.folded, squares_.get(), row_fft_.size());
  upcoming.step();
  row_fft_.run(workspace.folded.swapped(), rows.swapped());
}

template <class T>
void InFrameChirp<T>::forward(std::span<const T* const> sources, Workspace& workspace,
                              Prefetcher& upcoming, T* const* targets, T epsilon,
                              double exponent) const {
  const Split<T>& rows = workspace.rows;
  T* const bins = workspace.first_bins;
  upcoming.spread_over(2 * static_cast<int>(sources.size()));
  for (std::size_t frame = 0; frame < sources.size(); ++frame) {
    std::copy_n(sources[frame], window_length_, workspace.padded + window_offset_);
    const int samples = in_pairs() ? size_ / 2 : size_;
    (in_pairs() ? simd_.modulate_parts : simd_.modulate_lanes)(
        {workspace.padded, nullptr, simd_.lanes}, sample_chirp_.get(), vectors(samples), rows);
    convolve(samples, workspace, upcoming);
    const Split<T> parts{bins, bins + simd_.lanes, 2 * simd_.lanes};
    if (in_pairs()) {
      simd_.modulate_mirrored(rows, samples, bin_chirp_.get(), vectors(bins_), parts);
    } else if (form_ == BinForm::complex) {
      simd_.modulate_lanes(rows, bin_chirp_.get(), vectors(bins_), parts);
    }
    if (form_ == BinForm::power) {
      // A chirp alone changes no magnitude.
      simd_.squared_magnitude(in_pairs() ? parts : rows, vectors(bins_), bins);
      simd_.raise(bins, vectors(bins_), epsilon, exponent);
      std::copy_n(bins, bins_, targets[frame]);
      continue;
    }
    simd_.interleave(bins, vectors(bins_), bins);
    make_ends_real(bins);
    std::copy_n(bins, 2 * bins_, targets[frame]);
  }
  upcoming.clear();
}

template <class T>
void InFrameChirp<T>::forward(std::span<const T* const> sources, Workspace& workspace,
                              Prefetcher& upcoming, T* tile) const {
  Scratch scratch;
  const int frames = static_cast<int>(sources.size());
  const auto powers = runs_from(scratch.take<T>(bins_ * simd_.lanes), bins_, frames);
  forward(sources, workspace, upcoming, powers.data(), 0, 1);
  simd_.gather(powers.data(), bins_, 0, {bins_}, tile);
}

template <class T>
void InFrameChirp<T>::inverse(std::span<const T* const> spectra, Workspace& workspace,
                              Prefetcher& upcoming, int hop, T* sums) const {
  const int lanes = simd_.lanes;
  T* const pairs = workspace.padded;
  T* const parts = workspace.first_bins;
  const Split<T> split{parts, parts + lanes, 2 * lanes};
  const Split<T>& rows = workspace.rows;
  upcoming.spread_over(2 * static_cast<int>(spectra.size()));
  for (const T* spectrum : spectra) {
    std::copy_n(spectrum, 2 * bins_, pairs);
    make_ends_real(pairs);
    if (in_pairs()) {
      const int count = size_ / 2;
      simd_.modulate_mirrored({pairs}, count, bin_chirp_.get(), vectors(count), rows.swapped());
      convolve(count, workspace, upcoming);
      simd_.modulate_parts(rows, sample_chirp_.get(), vectors(count), split);
      simd_.interleave(parts, vectors(count), parts);
    } else {
      simd_.load_runs(pairs, 2 * lanes, vectors(bins_), 2, parts);
      simd_.modulate_lanes(split.swapped(), bin_chirp_.get(), vectors(bins_), rows);
      convolve(bins_, workspace, upcoming);
      simd_.modulate_lanes(rows, sample_chirp_.get(), vectors(size_), {parts, nullptr, lanes});
    }
    std::transform(sums, sums + window_length_, parts + window_offset_, sums, std::plus{});
    sums += hop;
  }
  upcoming.clear();
}

template class InFrameChirp<float>;
template class InFrameChirp<double>;

}  // namespace hopsize::cpu
