#pragma once

#include <algorithm>
#include <numbers>

#include "cpu/pipeline.hpp"
#include "cpu/tile_reader.hpp"

namespace hopsize::cpu {

template <class T>
void take_magnitudes(const Simd<T>& simd, T* bins, int count, T* magnitudes) {
  simd.squared_magnitude({bins, bins + simd.lanes, 2 * simd.lanes}, count, magnitudes);
  simd.raise(magnitudes, count, 0, 0.5);
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Phasor& phasor, const Values& input) {
  const auto apply = [&simd = pipeline.simd, floor = static_cast<T>(phasor.floor),
                      count = input.count](Work<T>& work) {
    const int lanes = simd.lanes;
    T* const levels = work.buffer;
    T* const cosines = levels + count * lanes;
    T* const sines = cosines + count * lanes;
    take_magnitudes(simd, work.values.data, count, levels);
    simd.write(work.values.data, {count, lanes, 2 * lanes, lanes}, data_type_of<T>(), cosines);
    simd.write(work.values.data + lanes, {count, lanes, 2 * lanes, lanes}, data_type_of<T>(),
               sines);
    for (int cell = 0; cell < count * lanes; ++cell) {
      const T gain = 1 / std::max(levels[cell], floor);
      cosines[cell] *= gain;
      sines[cell] *= gain;
    }
    simd.logarithm(levels, count, {1, 1, std::numbers::ln2_v<T>, 0}, {});
    work.values = {levels, 3 * count};
  };
  pipeline.then({apply, 3 * input.count});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::PhasorGradient& phasor, const Values& input) {
  const auto apply = [&simd = pipeline.simd, floor = static_cast<T>(phasor.floor),
                      count = input.count](Work<T>& work) {
    const int lanes = simd.lanes;
    const int cells = count * lanes;
    Scratch scratch;
    const T* gradient = TileReader<T>(simd, *work.job.second, scratch).read(work.tile).data;
    take_magnitudes(simd, work.values.data, count, work.buffer);
    for (int cell = 0; cell < cells; ++cell) {
      T& re = work.values.data[cell / lanes * lanes + cell];
      T& im = (&re)[lanes];
      const T size = work.buffer[cell];
      const T gain = 1 / std::max(size, floor);
      const T of_re = gradient[cells + cell] * gain;
      const T of_im = gradient[2 * cells + cell] * gain;
      const T of_size =
          gradient[cell] / (1 + size) - (size < floor ? 0 : (of_re * re + of_im * im) * gain);
      const T along = size > 0 ? of_size / size : 0;
      re = of_re + along * re;
      im = of_im + along * im;
    }
  };
  pipeline.then({apply, input.count});
}

}  // namespace hopsize::cpu
