#pragma once

#include <utility>

#include "cpu/pipeline.hpp"
#include "cpu/weighting.hpp"

namespace hopsize::cpu {

template <class T>
void add_weighting(Pipeline<T>& pipeline, Weighting<T> weighting, bool uses_outlet) {
  const int count = static_cast<int>(weighting.bands.size());
  auto apply = [&simd = pipeline.simd, count, sums = std::move(weighting)](Work<T>& work) {
    simd.weigh(work.values.data, sums.bands.data(), count, sums.weights.data(), work.buffer,
               work.outlet);
    work.values = {work.buffer, count};
  };
  pipeline.then({std::move(apply), count, uses_outlet});
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Filterbank& filterbank, const Values& /*input*/) {
  add_weighting(pipeline, Weighting<T>(filterbank.filters), /*uses_outlet=*/true);
}

}  // namespace hopsize::cpu
