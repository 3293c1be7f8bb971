#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "cpu/framer.hpp"
#include "cpu/pipeline.hpp"
#include "cpu/weighting.hpp"

namespace hopsize::cpu {

template <class T>
class Describer {
 public:
  Describer(const Pipeline<T>& pipeline, const stage::Describe& own)
      : pipeline_(pipeline),
        simd_(pipeline.simd),
        loops_(simd_.descriptors),
        own_(own),
        bins_(static_cast<int>(own.frequencies.size())),
        hertz_(own.frequencies.begin(), own.frequencies.end()),
        repeating_(own.samples),
        total_(std::vector<Filter>{{0, std::vector<double>(bins_, 1)}}),
        moment_(std::vector<Filter>{{0, own.frequencies}}),
        mean_square_(std::vector<Filter>{{0, shares()}}),
        filters_(own.filters) {
    repeating_.pad_mode = PadMode::edge;
  }

  void operator()(Work<T>& work) const {
    Scratch scratch;
    T* const bins = work.values.data;
    T* const room = scratch.take<T>(bins_ * simd_.lanes);
    T* next = work.buffer;
    const auto add_row = [&](const auto& value_in) {
      for (int lane = 0; lane < simd_.lanes; ++lane) {
        *next++ = static_cast<T>(value_in(lane));
      }
    };
    if (own_.rms) {
      const Lanes squares = mean_squares(work, room);
      add_row([&](int lane) { return std::sqrt(squares[lane]); });
    }
    if (own_.zero_crossing_rate) {
      const Lanes found = crossings(work);
      add_row([&](int lane) { return found[lane] / static_cast<T>(repeating_.n_fft); });
    }
    const int filters = static_cast<int>(own_.filters.size());
    simd_.weigh(bins, filters_.bands.data(), filters, filters_.weights.data(),
                work.buffer + own_.own_rows() * simd_.lanes, {});
    work.values = {work.buffer, own_.own_rows() + filters};
    if (!own_.any_spectral()) {
      return;
    }
    const Lanes flat = own_.spectral_flatness ? flatness(bins, room) : Lanes{};
    if (!own_.takes_magnitudes) {
      simd_.raise(bins, bins_, 0, 0.5);
    }
    const Lanes total = sum_of(bins, total_);
    Lanes center = sum_of(bins, moment_);
    for (int lane = 0; lane < simd_.lanes; ++lane) {
      center[lane] = total[lane] == 0 ? 0 : center[lane] / total[lane];
    }
    if (own_.spectral_centroid) {
      add_row([&](int lane) { return center[lane]; });
    }
    if (own_.spectral_bandwidth) {
      const Lanes spread = spread_about(center, bins, room);
      add_row([&](int lane) {
        const T divisor = own_.bandwidth_norm && total[lane] != 0 ? total[lane] : 1;
        return own_.bandwidth_power == 2
                   ? std::sqrt(spread[lane] / divisor)
                   : std::pow(spread[lane] / divisor, 1 / own_.bandwidth_power) * own_.widest_gap();
      });
    }
    if (own_.spectral_rolloff) {
      Lanes found = total;
      std::ranges::for_each(found, [&](T& x) { x *= static_cast<T>(own_.roll_percent); });
      loops_.count_sums_below(bins, bins_ - 1, found.data(), found.data());
      add_row([&](int lane) {
        return std::isnan(total[lane]) ? total[lane] : hertz_[static_cast<int>(found[lane])];
      });
    }
    if (own_.spectral_flatness) {
      add_row([&](int lane) { return flat[lane]; });
    }
    write_contrast(bins, room, next);
  }

 private:
  using Lanes = std::array<T, kMaxLanes>;

  [[nodiscard]] std::vector<double> shares() const {
    std::vector<double> all(bins_);
    for (int bin = 0; bin < bins_; ++bin) {
      all[bin] = own_.share_of(bin);
    }
    return all;
  }

  Lanes sum_of(const T* tile, const Weighting<T>& row) const {
    alignas(64) Lanes sum = {};
    simd_.weigh(tile, row.bands.data(), 1, row.weights.data(), sum.data(), {});
    return sum;
  }

  const T* samples_of(const Work<T>& work, const stage::Frame& frame, Scratch& scratch) const {
    const Samples<T> samples = pipeline_.samples(work.job, scratch);
    return scratch.make<Framer<T>>(simd_, frame, nullptr, samples, scratch).frames(work.tile);
  }

  Lanes mean_squares(const Work<T>& work, T* room) const {
    if (own_.takes_magnitudes) {
      std::copy_n(work.values.data, bins_ * simd_.lanes, room);
      simd_.raise(room, bins_, 0, 2);
      return sum_of(room, mean_square_);
    }
    Scratch scratch;
    const stage::Frame& frame = own_.samples;
    const T* samples = samples_of(work, frame, scratch);
    Lanes sums = {};
    loops_.inner_product(samples, samples, frame.n_fft, sums.data());
    const auto factor = static_cast<T>(frame.window[0] * frame.window[0] / frame.n_fft);
    std::ranges::for_each(sums, [factor](T& sum) { sum *= factor; });
    return sums;
  }

  [[nodiscard]] Lanes crossings(const Work<T>& work) const {
    Scratch scratch;
    Lanes found = {};
    loops_.count_crossings(samples_of(work, repeating_, scratch), repeating_.n_fft,
                           static_cast<T>(-own_.crossing_threshold), found.data());
    return found;
  }

  Lanes flatness(const T* bins, T* room) const {
    std::copy_n(bins, bins_ * simd_.lanes, room);
    if (const double exponent = own_.flatness_power / (own_.takes_magnitudes ? 1 : 2);
        exponent != 1) {
      simd_.raise(room, bins_, 0, exponent);
    }
    const auto floor = static_cast<T>(own_.flatness_floor);
    simd_.clamp(room, bins_ * simd_.lanes, 0, floor);
    Lanes ratios = sum_of(room, total_);
    simd_.logarithm(room, bins_, {0, floor, 1, 0}, {});
    const Lanes octaves = sum_of(room, total_);
    for (int lane = 0; lane < simd_.lanes; ++lane) {
      const auto count = static_cast<T>(bins_);
      ratios[lane] = std::exp2(octaves[lane] / count) / (ratios[lane] / count);
    }
    return ratios;
  }

  Lanes spread_about(const Lanes& center, const T* bins, T* room) const {
    loops_.squared_gaps(hertz_.data(), bins_, center.data(), room);
    if (own_.bandwidth_power != 2) {
      const auto factor = static_cast<T>(1 / (own_.widest_gap() * own_.widest_gap()));
      std::for_each_n(room, bins_ * simd_.lanes, [factor](T& square) { square *= factor; });
      simd_.raise(room, bins_, 0, own_.bandwidth_power / 2);
    }
    Lanes sums = {};
    loops_.inner_product(bins, room, bins_, sums.data());
    return sums;
  }

  void write_contrast(const T* bins, T* room, T* rows) const {
    const int lanes = simd_.lanes;
    for (const stage::Describe::Band& band : own_.bands) {
      const bool gives_both = own_.contrast_scale == ContrastScale::parts;
      Lanes apart = {};
      T* const valleys = gives_both ? rows + own_.bands.size() * lanes : apart.data();
      const T* own = bins + band.first_bin * lanes;
      loops_.mean_of_ends(own, band.bins, band.ends, true, room, rows);
      loops_.mean_of_ends(own, band.bins, band.ends, false, room, valleys);
      const auto decibels = [](T x) {
        return 10 * std::log10(std::max(x, static_cast<T>(stage::Describe::kLeastContrastPart)));
      };
      for (int lane = 0; lane < lanes && !gives_both; ++lane) {
        rows[lane] = own_.contrast_scale == ContrastScale::linear
                         ? rows[lane] - valleys[lane]
                         : decibels(rows[lane]) - decibels(valleys[lane]);
      }
      rows += lanes;
    }
  }

  const Pipeline<T>& pipeline_;
  const Simd<T>& simd_;
  const DescriptorLoops<T>& loops_;
  const stage::Describe& own_;
  int bins_;
  std::vector<T> hertz_;
  /// The end of a clip is no crossing.
  stage::Frame repeating_;
  Weighting<T> total_;
  Weighting<T> moment_;
  Weighting<T> mean_square_;
  Weighting<T> filters_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Describe& describe, const Values& input) {
  pipeline.then({Describer<T>(pipeline, describe), describe.facts(input).values.count});
}

}  // namespace hopsize::cpu
