#pragma once

#include <limits>

#include "cpu/cells.hpp"
#include "cpu/two_sweeps.hpp"

namespace hopsize::cpu {

/// Its terms are a shift, and the lowest value after it.
template <class T>
struct ClampStatistic {
  /// The same in either precision.
  struct Part {
    double largest = -std::numeric_limits<double>::infinity();

    void merge(const Part& other) { largest = std::max(largest, other.largest); }
  };

  const Simd<T>& simd;
  stage::Clamp clamp;

  static int parts() { return 1; }

  void measure(Part* part, std::int64_t /*frames*/, const auto& for_each_tile) const {
    for_each_tile([&](const Work<T>& work) {
      part->merge(
          {work.largest ? *work.largest : simd.largest(work.values.data, work.values.count)});
    });
  }

  void conclude(const Part* part, T* terms) const {
    const auto largest = static_cast<T>(part->largest);
    terms[0] = clamp.is_relative ? -largest : 0;
    terms[1] = static_cast<T>(largest + terms[0] - clamp.range);
  }

  void apply(const T* terms, T* values, Block block, bool /*by_row*/) const {
    if (block.to_stride == block.count) {
      block = {1, block.rows * block.count};
    }
    for (std::int64_t row = 0; row < block.rows; ++row) {
      simd.clamp(values + row * block.to_stride, block.count, terms[0], terms[1]);
    }
  }
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Clamp& clamp, const Values& /*input*/) {
  add_statistic(pipeline, ClampStatistic<T>{pipeline.simd, clamp});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::ClampGradient& clamp, const Values& /*input*/) {
  using std::int64_t;
  add_by_clip(pipeline, [&clamp](Cells<const T> x, Cells<const T> gradient, Cells<T> out) {
    T largest = -std::numeric_limits<T>::infinity();
    x.for_each([&](int64_t item, int64_t value) { largest = std::max(largest, x(item, value)); });
    const auto lowest = static_cast<T>(largest - clamp.range);
    double of_raised = 0;
    double ties = 0;
    out.for_each([&](int64_t item, int64_t value) {
      of_raised += x(item, value) < lowest ? gradient(item, value) : 0;
      ties += x(item, value) == largest ? 1 : 0;
    });
    out.fill([&](int64_t item, int64_t value) {
      const T level = x(item, value);
      return level < lowest ? 0 : gradient(item, value) + (level == largest ? of_raised / ties : 0);
    });
  });
}

}  // namespace hopsize::cpu
