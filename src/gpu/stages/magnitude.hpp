#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Magnitude& /*stage*/) {
  flow.map([is_complex = flow.values.is_complex](const Complex& z, Int, Int) {
    explain(z, "The magnitude of each value");
    return Complex{is_complex ? sqrt(squared_magnitude(z)) : abs(z.re), 0};
  });
}

}  // namespace hopsize::gpu
