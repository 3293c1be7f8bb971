#pragma once

#include <algorithm>
#include <array>

#include "base/views.hpp"
#include "cpu/framer.hpp"

namespace hopsize::cpu {

/// One thread's way to the spectra of each of a job's signals: the input's, then the second's.
template <class T>
class SignalSpectra {
 public:
  SignalSpectra(const Simd<T>& simd, const stage::Transforms& plan, const ForwardFft<T>& fft,
                const Job& job, Scratch& scratch)
      : simd_(simd), plan_(plan), job_(job), parts_(parts_of(job.input.type)) {
    for (int part = 0; part < parts_; ++part) {
      jobs_[part] = job;
      framers_[part] = &scratch.make<Framer<T>>(simd, plan, &fft, Samples<T>{jobs_[part]}, scratch);
    }
  }

  /// Lanes that the tile does not use become zero.
  void read(const Tile& tile, int signal, T* bins) {
    const T* real = framer(signal, 0).spectra(tile);
    if (!plan_.is_two_sided) {
      simd_.accumulate(real, 2 * plan_.bins(), tile.used_lanes(), 0, bins);
      return;
    }
    simd_.join_sides(real, parts_ == 2 ? framer(signal, 1).spectra(tile) : nullptr, plan_.n_fft,
                     tile.used_lanes(), bins);
    const int step = 2 * simd_.lanes;
    for (int bin = 1; plan_.is_inverse && 2 * bin < plan_.n_fft; ++bin) {
      std::swap_ranges(bins + bin * step, bins + (bin + 1) * step,
                       bins + (plan_.n_fft - bin) * step);
    }
  }

  /// For a transform `in_frame`: both sides of the first signal's frames, each to its target.
  void write(const Tile& tile, const std::array<T*, kMaxLanes>& targets) {
    Scratch scratch;
    const int frames = tile.used_lanes();
    const int width = 2 * plan_.bins();
    T* const rows = scratch.take<T>(2 * frames * width);
    framer(0, 0).spectra(tile, runs_from(rows, width, frames).data());
    if (parts_ == 2) {
      framer(0, 1).spectra(tile, runs_from(rows + frames * width, width, frames).data());
    } else {
      std::fill_n(rows + frames * width, frames * width, 0);
    }
    const T sign = plan_.is_inverse ? -1 : 1;
    for (int frame = 0; frame < frames; ++frame) {
      const T* a = rows + frame * width;
      const T* b = a + frames * width;
      T* const bins = targets[frame];
      for (int k = 0; k < width; k += 2) {
        bins[k] = a[k] - sign * b[k + 1];
        bins[k + 1] = sign * a[k + 1] + b[k];
      }
      for (int k = 2; k < plan_.n_fft; k += 2) {
        bins[2 * plan_.n_fft - k] = a[k] + sign * b[k + 1];
        bins[2 * plan_.n_fft - k + 1] = b[k] - sign * a[k + 1];
      }
    }
  }

 private:
  /// A framer reads its job's input, which this makes one real signal.
  Framer<T>& framer(int signal, int part) {
    const bool is_second = signal >= job_.input.shape[2];
    const ConstView& all = is_second ? *job_.second : job_.input;
    ConstView& own = jobs_[part].input =
        detail::part_of(all, {0, 0, is_second ? 0 : signal}, {all.shape[0], all.shape[1], 1});
    if (parts_ == 2) {
      own.type = detail::computed_type(own.type);
      own.strides = {2 * own.strides[0], 2 * own.strides[1], 1};
      own.byte_offset += part * size_of(own.type);
    }
    return *framers_[part];
  }

  const Simd<T>& simd_;
  const stage::Transforms& plan_;
  const Job& job_;
  int parts_;
  std::array<Job, 2> jobs_ = {};
  std::array<Framer<T>*, 2> framers_ = {};
};

}  // namespace hopsize::cpu
