#pragma once

#include "cpu/stages/filterbank.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Dct& dct, const Values& input) {
  Weighting<T> weighting;
  weighting.bands.assign(dct.terms, {0, input.count});
  weighting.weights.assign(dct.matrix.begin(), dct.matrix.end());
  add_weighting(pipeline, std::move(weighting), /*uses_outlet=*/false);
}

}  // namespace hopsize::cpu
