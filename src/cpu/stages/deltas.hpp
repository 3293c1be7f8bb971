#pragma once

#include <algorithm>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Deltas& deltas, const Values& input) {
  const int width = input.count / deltas.frames;
  const int count = width * deltas.sums();
  const auto apply = [&deltas, count, scalars = width * pipeline.simd.lanes](Work<T>& work) {
    std::fill_n(work.buffer, deltas.sums() * scalars, 0);
    for (int cell = 0; cell < std::ssize(deltas.weights); ++cell) {
      if (const auto weight = static_cast<T>(deltas.weights[cell]); weight != 0) {
        const T* frame = work.values.data + cell % deltas.frames * scalars;
        T* sum = work.buffer + cell / deltas.frames * scalars;
        std::transform(frame, frame + scalars, sum, sum,
                       [weight](T x, T earlier) { return earlier + weight * x; });
      }
    }
    work.values = {work.buffer, count};
  };
  pipeline.then({apply, count});
}

}  // namespace hopsize::cpu
