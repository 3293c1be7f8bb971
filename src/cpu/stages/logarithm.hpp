#pragma once

#include "cpu/cells.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Logarithm& log, const Values& /*input*/) {
  const LogTerms<T> terms = {static_cast<T>(log.epsilon), static_cast<T>(log.floor),
                             static_cast<T>(log.scale), static_cast<T>(log.offset)};
  const auto apply = [&simd = pipeline.simd, terms](Work<T>& work) {
    work.largest = simd.logarithm(work.values.data, work.values.count, terms, work.outlet);
  };
  pipeline.then({.apply = apply, .uses_outlet = true});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::LogarithmGradient& log, const Values& /*input*/) {
  add_by_clip(pipeline, [&log](Cells<const T> input, Cells<const T> gradient, Cells<T> out) {
    out.fill([&](std::int64_t item, std::int64_t value) {
      const T x = input(item, value) + static_cast<T>(log.epsilon);
      return x < static_cast<T>(log.floor) ? 0
                                           : gradient(item, value) * static_cast<T>(log.slope) / x;
    });
  });
}

}  // namespace hopsize::cpu
