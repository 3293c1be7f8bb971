#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Affine& affine) {
  flow.map([mean = flow.builder.table(affine.mean), scale = flow.builder.table(affine.scale)](
               const Complex& z, Int, Int value) {
    explain(z, "Each value less its fixed mean, times its fixed scale");
    return Complex{(z.re - mean[value]) * scale[value], 0};
  });
}

}  // namespace hopsize::gpu
