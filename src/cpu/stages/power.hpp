#pragma once

#include "cpu/pipeline.hpp"
#include "cpu/tile_reader.hpp"
#include "cpu/weighting.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Power& power, const Values& input) {
  const Simd<T>& simd = pipeline.simd;
  const int bins = input.count;
  if (!pipeline.planned().template find<stage::Transform>()) {
    pipeline.then({[&simd, bins](Work<T>& work) {
      T* const values = work.values.data;
      simd.squared_magnitude({values, values + simd.lanes, 2 * simd.lanes}, bins, values);
      work.values.count = bins;
    }});
  }
  if (power.floor > power.epsilon) {
    pipeline.then({[&simd, lowest = power.floor - power.epsilon](Work<T>& work) {
      simd.clamp(work.values.data, work.values.count * simd.lanes, 0, static_cast<T>(lowest));
    }});
  }
  if (power.exponent != 2 || power.epsilon != 0) {
    const int used = detail::bins_used(pipeline.planned().stages, bins);
    pipeline.then({[&simd, &power, used](Work<T>& work) {
      simd.raise(work.values.data, used, static_cast<T>(power.epsilon), power.exponent / 2);
    }});
  }
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::PowerGradient& gradient, const Values& input) {
  const Simd<T>& simd = pipeline.simd;
  const auto apply = [&simd, power = gradient.power, count = input.count,
                      is_direct = gradient.common_weight() == 1,
                      sources = Weighting<T>(gradient.sources)](Work<T>& work) {
    const int lanes = simd.lanes;
    T* const bins = work.values.data;
    Scratch scratch;
    T* gains = TileReader<T>(simd, *work.job.second, scratch).read(work.tile).data;
    if (!is_direct) {
      simd.weigh(gains, sources.bands.data(), count, sources.weights.data(), work.buffer, {});
      gains = work.buffer;
    }
    if (power.exponent == 2 && power.floor == 0) {
      simd.scale_bins(bins, count, gains, nullptr, nullptr, 0);
      return;
    }
    const auto epsilon = static_cast<T>(power.epsilon);
    T* squares = scratch.take<T>(count * lanes);
    T* raised = scratch.take<T>(count * lanes);
    simd.squared_magnitude({bins, bins + lanes, 2 * lanes}, count, squares);
    const auto lowest = static_cast<T>(power.floor - power.epsilon);
    for (int cell = 0; lowest > 0 && cell < count * lanes; ++cell) {
      gains[cell] = squares[cell] < lowest ? 0 : gains[cell];
    }
    std::copy_n(squares, count * lanes, raised);
    simd.raise(raised, count, epsilon, power.exponent / 2);
    simd.scale_bins(bins, count, gains, raised, squares, epsilon);
  };
  pipeline.then({apply, input.count});
}

}  // namespace hopsize::cpu
