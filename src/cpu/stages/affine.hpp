#pragma once

#include <vector>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Affine& affine, const Values& /*input*/) {
  const std::vector<T> mean(affine.mean.begin(), affine.mean.end());
  const std::vector<T> scale(affine.scale.begin(), affine.scale.end());
  pipeline.then({[&simd = pipeline.simd, mean, scale](Work<T>& work) {
    simd.standardize(work.values.data, {work.values.count, simd.lanes, 0, simd.lanes}, true,
                     mean.data(), scale.data());
  }});
}

}  // namespace hopsize::cpu
