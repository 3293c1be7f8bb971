#pragma once

#include <cmath>
#include <vector>

#include "cpu/cells.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Pcen& pcen, const Values& input) {
  add_by_clip(pipeline, [&pcen, input](Cells<const T> x, auto, Cells<T> out) {
    std::vector<double> means(input.count, 1);
    const double offset = std::pow(pcen.bias, pcen.power);
    out.fill([&](std::int64_t frame, std::int64_t value) {
      means[value] += pcen.b * (x(frame, value) - means[value]);
      const double u = x(frame, value) * std::pow(pcen.eps + means[value], -pcen.gain);
      if (pcen.power == 0) {
        return std::log1p(u);
      }
      return pcen.bias == 0 ? std::pow(u, pcen.power)
                            : offset * std::expm1(pcen.power * std::log1p(u / pcen.bias));
    });
  });
}

}  // namespace hopsize::cpu
