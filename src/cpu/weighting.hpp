#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::cpu {

/// A sparse matrix as Kernels::weigh takes it.
template <class T>
struct Weighting {
  Weighting() = default;
  explicit Weighting(const std::vector<Filter>& filters) {
    for (const Filter& filter : filters) {
      bands.push_back({filter.first_bin, static_cast<int>(filter.weights.size())});
      weights.insert(weights.end(), filter.weights.begin(), filter.weights.end());
    }
  }

  std::vector<Band> bands;
  std::vector<T> weights;
};

}  // namespace hopsize::cpu
