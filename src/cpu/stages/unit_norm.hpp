#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

/// Each lane's largest magnitude.
template <class T>
std::array<T, kMaxLanes> largest_in_lanes(const Vectors<T>& values, int lanes) {
  std::array<T, kMaxLanes> largest = {};
  for (const T* row = values.data; row < values.data + values.count * lanes; row += lanes) {
    for (int lane = 0; lane < lanes; ++lane) {
      largest[lane] = std::max(largest[lane], std::abs(row[lane]));
    }
  }
  return largest;
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::UnitNorm& norm, const Values& /*input*/) {
  pipeline.then({[&norm, lanes = pipeline.simd.lanes](Work<T>& work) {
    T* const begin = work.values.data;
    T* const end = begin + work.values.count * lanes;
    if (norm.threshold) {
      std::replace_if(
          begin, end, [least = static_cast<T>(*norm.threshold)](T x) { return x < least; }, 0);
    }
    if (!norm.order) {
      return;
    }
    std::array<T, kMaxLanes> lengths = largest_in_lanes(work.values, lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      if (lengths[lane] < std::numeric_limits<T>::min()) {
        lengths[lane] = 1;
      } else if (norm.sums()) {
        // Shares of the largest neither overflow nor vanish in their powers.
        double sum = 0;
        for (const T* row = begin; row < end; row += lanes) {
          sum += std::pow(std::abs(row[lane] / lengths[lane]), *norm.order);
        }
        lengths[lane] *= static_cast<T>(std::pow(sum, 1 / *norm.order));
      }
    }
    for (T* row = begin; row < end; row += lanes) {
      std::transform(row, row + lanes, lengths.begin(), row, std::divides());
    }
  }});
}

}  // namespace hopsize::cpu
