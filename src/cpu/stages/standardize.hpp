#pragma once

#include <cmath>
#include <vector>

#include "cpu/cells.hpp"
#include "cpu/two_sweeps.hpp"

namespace hopsize::cpu {

/// Of one value.
struct Moments {
  double count = 0;
  double mean = 0;
  /// The sum of squared deviations from the mean.
  double squares = 0;

  void merge(const Moments& other) {
    if (other.count > 0) {
      const double gap = other.mean - mean;
      const double share = other.count / (count + other.count);
      mean += gap * share;
      squares += other.squares + gap * gap * count * share;
      count += other.count;
    }
  }

  [[nodiscard]] double root(const Standardization& options) const {
    return std::sqrt(squares / (count - options.ddof) + options.variance_epsilon);
  }

  /// What each deviation is multiplied by.
  [[nodiscard]] double gain(const Standardization& options) const {
    if (!options.divides || count <= options.ddof) {
      return options.divides ? 0 : 1;
    }
    const double divisor = root(options) + options.deviation_epsilon;
    return divisor == 0 ? 0 : 1 / divisor;
  }

  /// Of a run of frames, from those of its lanes.
  template <class T>
  static Moments of_lanes(const T* means, const T* squares, int lanes, int frames) {
    const int whole_tiles = frames / lanes;
    const int longer_lanes = frames % lanes;
    double gaps = 0;
    double sum = 0;
    for (int lane = 0; lane < std::min(lanes, frames); ++lane) {
      const double count = whole_tiles + (lane < longer_lanes ? 1 : 0);
      const double gap = static_cast<double>(means[lane]) - means[0];
      gaps += count * gap;
      sum += squares[lane] + count * gap * gap;
    }
    const double shift = gaps / frames;
    return {static_cast<double>(frames), means[0] + shift, std::max(sum - gaps * shift, 0.0)};
  }
};

/// Its terms are the means, and then what each deviation is multiplied by.
template <class T>
struct StandardizeStatistic {
  using Part = Moments;

  const Simd<T>& simd;
  Standardization options;
  int width;

  [[nodiscard]] int parts() const { return width; }

  void measure(Moments* moments, std::int64_t frames, const auto& for_each_tile) const {
    const int lanes = simd.lanes;
    Scratch scratch;
    T* means = scratch.take<T>(width * lanes);
    T* squares = scratch.take<T>(width * lanes);
    int index = 0;
    for_each_tile([&](const Work<T>& work) {
      simd.update_moments(work.values.data, width, work.tile.frames, index++, means, squares);
    });
    for (int value = 0; frames > 0 && value < width; ++value) {
      moments[value].merge(Moments::of_lanes(means + value * lanes, squares + value * lanes, lanes,
                                             static_cast<int>(frames)));
    }
  }

  void conclude(const Moments* moments, T* terms) const {
    for (int value = 0; value < width; ++value) {
      terms[value] = static_cast<T>(moments[value].mean);
      terms[width + value] = static_cast<T>(moments[value].gain(options));
    }
  }

  void apply(const T* terms, T* values, const Block& block, bool by_row) const {
    simd.standardize(values, block, by_row, terms, terms + width);
  }
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Standardize& standardize, const Values& input) {
  add_statistic(pipeline, StandardizeStatistic<T>{pipeline.simd, standardize, input.count});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::StandardizeGradient& options, const Values& input) {
  using std::int64_t;
  add_by_clip(pipeline, [&options, input](Cells<const T> x, Cells<const T> gradient, Cells<T> out) {
    struct Row : Moments {
      double mean_gradient = 0;
      double products = 0;
      double factor = 0;
    };
    const auto count = static_cast<double>(x.items());
    std::vector<Row> rows(input.count, {{count}});
    // About the first value, so that a constant row has no variance at all.
    const auto deviation = [&](int64_t item, int64_t value) {
      return (double{x(item, value)} - x(0, value)) - rows[value].mean;
    };
    x.for_each([&](int64_t item, int64_t value) {
      rows[value].mean += (double{x(item, value)} - x(0, value)) / count;
      rows[value].mean_gradient += gradient(item, value) / count;
    });
    x.for_each([&](int64_t item, int64_t value) {
      rows[value].squares += deviation(item, value) * deviation(item, value);
      rows[value].products += deviation(item, value) * gradient(item, value);
    });
    for (Row& row : rows) {
      row.factor = row.gain(options);
      const bool varies = options.divides && row.squares > 0;
      row.products *= varies ? row.factor / row.root(options) / (count - options.ddof) : 0;
    }
    out.fill([&](int64_t item, int64_t value) {
      const Row& row = rows[value];
      return row.factor *
             (gradient(item, value) - row.mean_gradient - row.products * deviation(item, value));
    });
  });
}

}  // namespace hopsize::cpu
