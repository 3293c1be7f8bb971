#pragma once

#include <algorithm>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Flux& flux, const Values& input) {
  const auto apply = [&flux, lanes = pipeline.simd.lanes,
                      width = input.count / flux.frames](Work<T>& work) {
    const T* earlier = work.values.data;
    const T* later = earlier + flux.lag * width * lanes;
    T* sums = work.buffer;
    T* largest = sums + lanes;
    std::fill_n(sums, lanes, 0);
    for (int value = 0; value < width; ++value) {
      const int first = value - flux.max_size / 2;
      std::copy_n(earlier + value * lanes, lanes, largest);
      for (int other = std::max(first, 0); other < std::min(first + flux.max_size, width);
           ++other) {
        std::transform(largest, largest + lanes, earlier + other * lanes, largest,
                       [](T a, T b) { return std::max(a, b); });
      }
      for (int lane = 0; lane < lanes; ++lane) {
        sums[lane] += std::max<T>(later[value * lanes + lane] - largest[lane], 0);
      }
    }
    std::for_each_n(sums, lanes, [width](T& sum) { sum /= static_cast<T>(width); });
    work.values = {sums, 1};
  };
  pipeline.then({apply, 2});
}

}  // namespace hopsize::cpu
