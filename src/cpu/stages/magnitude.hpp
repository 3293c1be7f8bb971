#pragma once

#include <cmath>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

inline float magnitude(float re, float im) {
  return static_cast<float>(std::sqrt(double{re} * re + double{im} * im));
}
inline double magnitude(double re, double im) { return std::hypot(re, im); }

template <class T>
void add(Pipeline<T>& pipeline, const stage::Magnitude& /*stage*/, const Values& input) {
  pipeline.then({[input, lanes = pipeline.simd.lanes](Work<T>& work) {
    T* const values = work.values.data;
    if (!input.is_complex) {
      std::for_each_n(values, work.values.count * lanes, [](T& x) { x = std::abs(x); });
      return;
    }
    work.values.count /= 2;
    for (int first = 0; first < work.values.count * lanes; first += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        values[first + lane] =
            magnitude(values[2 * first + lane], values[2 * first + lanes + lane]);
      }
    }
  }});
}

}  // namespace hopsize::cpu
