#pragma once

#include <algorithm>

#include "cpu/cells.hpp"

namespace hopsize::cpu {

template <class T>
void add(Pipeline<T>& pipeline, const stage::Extrapolate& stage, const Values& /*input*/) {
  add_by_clip(pipeline, [factor = static_cast<T>(stage.factor)](
                            Cells<const T> x, Cells<const T> earlier, Cells<T> out) {
    std::transform(&x(0), &x(0) + x.items(), &earlier(0), &out(0),
                   [factor](T now, T before) { return now - factor * before; });
  });
}

}  // namespace hopsize::cpu
