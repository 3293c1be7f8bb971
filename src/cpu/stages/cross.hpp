#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <memory>

#include "cpu/cross_runs.hpp"
#include "cpu/pipeline.hpp"
#include "cpu/signal_spectra.hpp"
#include "plan/framing.hpp"
#include "plan/plans.hpp"

namespace hopsize::cpu {

/// Takes a job's clips from samples to estimates.
template <class T>
class CrossAverager {
 public:
  CrossAverager(const Pipeline<T>& pipeline, const stage::Cross& cross, const ForwardFft<T>& fft,
                const Job& job)
      : pipeline_(pipeline),
        simd_(pipeline.simd),
        cross_(cross),
        transforms_(*pipeline.plan.template find<stage::Transforms>()),
        fft_(fft),
        job_(job),
        bins_(cross.bins_in()),
        tile_size_(std::int64_t{2} * bins_ * simd_.lanes),
        run_length_(tiles_in_run(cross) * simd_.lanes),
        frames_{job.earlier ? job.earlier->frames : 0, job.longest_into(pipeline.plan, 1)} {}

  /// With enough clips each thread takes whole ones; otherwise all threads share each.
  void run(void (CrossAverager::*average)(std::int64_t clip, int threads) const) const {
    const int threads =
        thread_count(job_.clips() * frames_.size() * cross_.signals * 2 * bins_, job_.how.threads);
    const bool shares_clips = job_.clips() < std::min<std::int64_t>(2 * threads, runs());
    parallel_for(job_.clips(), shares_clips ? 1 : threads,
                 [&](std::int64_t clip) { (this->*average)(clip, shares_clips ? threads : 1); });
  }

  /// Runs join the totals in their order, however many are summed at once.
  void take_mean(std::int64_t clip, int threads) const {
    constexpr std::int64_t kSharedTerms = 1 << 23;
    const std::int64_t terms = cross_.terms();
    Scratch scratch;
    auto* const kept = job_.earlier ? element<double>(job_.earlier->words, clip, 0, 0) : nullptr;
    double* const totals = job_.out ? scratch.take<double>(terms) : kept;
    if (frames_.begin == 0) {
      std::fill_n(totals, terms, 0);
    } else if (totals != kept) {
      std::copy_n(kept, terms, totals);
    }
    const std::int64_t at_once =
        threads == 1 ? 1 : std::clamp<std::int64_t>(kSharedTerms / terms, 1, 16 * threads);
    T* const sums = scratch.take<T>(at_once * terms);
    for (std::int64_t first = 0; first < runs(); first += at_once) {
      const std::int64_t count = std::min(at_once, runs() - first);
      parallel_for(count, threads,
                   [&](std::int64_t run) { sum_run(clip, first + run, sums + run * terms); });
      for (std::int64_t run = 0; run < count; ++run) {
        std::transform(totals, totals + terms, sums + run * terms, totals, std::plus());
      }
    }
    if (job_.out) {
      report(clip, totals, static_cast<double>(frames_.end));
    }
  }

  void take_median(std::int64_t clip, int threads) const {
    const std::int64_t frames = frames_.end;
    const int rows = cross_.signals * bins_;
    // Too large to be kept for later calls, as scratch memory is. Row 2k + 1 of a csd is imaginary.
    const std::unique_ptr<T[]> products(new T[rows * frames]);
    parallel_for(runs(), threads, [&](std::int64_t run) { store_run(clip, run, products.get()); });
    Scratch scratch;
    auto* const terms = scratch.take<double>(cross_.terms());
    parallel_for(rows, threads, [&](std::int64_t row) {
      // Those are the terms (0, 1) and (1, 0).
      const std::int64_t term = cross_.signals == 1 ? row : (1 + row % 2) * bins_ + row / 2;
      terms[term] = median_of({products.get() + row * frames, static_cast<std::size_t>(frames)});
    });
    report(clip, terms, stage::CrossMedian::bias(frames));
  }

 private:
  [[nodiscard]] std::int64_t runs() const { return detail::ceil_div(frames_.size(), run_length_); }

  [[nodiscard]] Range frames_of(std::int64_t run) const {
    const std::int64_t first = frames_.begin + run * run_length_;
    return frames_.within({first, first + run_length_});
  }

  [[nodiscard]] std::int64_t row_of(int i, int j) const { return (i * cross_.signals + j) * bins_; }

  void sum_run(std::int64_t clip, std::int64_t run, T* terms) const {
    // A block of every signal's bins stays in the cache while all pairs read it.
    constexpr int kBlock = 32;
    Scratch scratch;
    SignalSpectra<T> spectra(simd_, transforms_, fft_, job_, scratch);
    const std::int64_t tile_step = cross_.signals * tile_size_;
    T* const tiles = scratch.take<T>(tiles_in_run(cross_) * tile_step);
    int count = 0;
    for_each_tile(clip, frames_of(run), simd_.lanes, [&](const Tile& tile) {
      for (int signal = 0; signal < cross_.signals; ++signal) {
        spectra.read(tile, signal, tiles + count * tile_step + signal * tile_size_);
      }
      ++count;
    });
    for (int bin = 0; bin < bins_; bin += kBlock) {
      const T* block = tiles + 2 * bin * simd_.lanes;
      for (int i = 0; i < cross_.signals; ++i) {
        for (int j = i; j < cross_.signals; ++j) {
          simd_.sum_products(block + i * tile_size_, block + j * tile_size_,
                             {std::min(kBlock, bins_ - bin), count, tile_step},
                             terms + row_of(i, j) + bin, terms + row_of(j, i) + bin);
        }
      }
    }
  }

  void store_run(std::int64_t clip, std::int64_t run, T* products) const {
    Scratch scratch;
    SignalSpectra<T> spectra(simd_, transforms_, fft_, job_, scratch);
    const int lanes = simd_.lanes;
    T* const x = scratch.take<T>(tile_size_);
    T* const y = scratch.take<T>(tile_size_);
    for_each_tile(clip, frames_of(run), lanes, [&](const Tile& tile) {
      spectra.read(tile, 0, x);
      if (cross_.signals == 1) {
        simd_.squared_magnitude({x, x + lanes, 2 * lanes}, bins_, y);
      } else {
        spectra.read(tile, 1, y);
        // Exchanging a number's parts gives i times its conjugate.
        const Split<T> exchanged = {y + lanes, y, 2 * lanes};
        simd_.modulate_lanes(exchanged, x, bins_, exchanged);
      }
      simd_.write(y, {cross_.signals * bins_, tile.frames, lanes, frames_.end}, data_type_of<T>(),
                  products + tile.first);
    });
  }

  static double median_of(std::span<T> values) {
    if (std::ranges::any_of(values, [](T value) { return std::isnan(value); })) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    const double lower = values.size() % 2 ? *middle : *std::max_element(values.begin(), middle);
    return (lower + *middle) / 2;
  }

  void report(std::int64_t clip, const double* terms, double divisor) const {
    Scratch scratch;
    const int bins = cross_.bins_out();
    T* const first =
        pipeline_.take_item ? scratch.take<T>(bins) : element<T>(*job_.out, clip, 0, 0);
    const double scale = cross_.scale * std::pow(detail::face_value(job_.input.type), 2) / divisor;
    const bool is_matrix = cross_.estimate == Estimate::matrix;
    T* out = first;
    for (int pair = 0; pair < cross_.pairs_out(); ++pair) {
      const int i = pair / cross_.signals;
      const int j = is_matrix ? pair % cross_.signals : cross_.signals - 1;
      for (int place = 0; place < bins; ++place) {
        const int whole = (place + cross_.first_bin()) % cross_.n_fft;
        const double* bin = terms + (whole < bins_ ? whole : cross_.n_fft - whole);
        const auto [low, high] = std::minmax(i, j);
        const double real = bin[row_of(low, high)];
        const double imaginary = i == j ? 0 : bin[row_of(high, low)];
        const double gain =
            scale *
            (cross_.sides == Sides::one ? detail::one_sided_weight(whole, cross_.n_fft) : 1);
        if (cross_.estimate == Estimate::coherence) {
          const double root = std::sqrt(bin[row_of(0, 0)]) * std::sqrt(bin[row_of(1, 1)]);
          *out++ = static_cast<T>(std::norm(std::complex(real / root, imaginary / root)));
          continue;
        }
        *out++ = static_cast<T>(real * gain);
        if (cross_.estimate != Estimate::psd) {
          *out++ = static_cast<T>(((i > j) != (whole >= bins_) ? -imaginary : imaginary) * gain);
        }
      }
    }
    if (pipeline_.take_item) {
      pipeline_.take_item(job_, clip, {first, out});
    }
  }

  const Pipeline<T>& pipeline_;
  const Simd<T>& simd_;
  const stage::Cross& cross_;
  const stage::Transforms& transforms_;
  const ForwardFft<T>& fft_;
  const Job& job_;
  int bins_;
  std::int64_t tile_size_;
  int run_length_;
  /// Those that are not yet in the totals.
  Range frames_;
};

template <class T, std::derived_from<stage::Cross> Stage>
void add(Pipeline<T>& pipeline, const Stage& cross, const Values& /*input*/) {
  const stage::Frame& frame = *pipeline.plan.template find<stage::Transforms>();
  pipeline.run_job =
      [&pipeline, &cross,
       fft = ForwardFft<T>(pipeline.simd, frame, BinForm::complex, true)](const Job& job) {
        CrossAverager<T>(pipeline, cross, fft, job)
            .run(std::same_as<Stage, stage::CrossMean> ? &CrossAverager<T>::take_mean
                                                       : &CrossAverager<T>::take_median);
      };
}

}  // namespace hopsize::cpu
