#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Extrapolate& stage) {
  flow.map([&stage, earlier = flow.second()](const Complex& z, Int sample, Int value) {
    return Complex{fma(earlier(sample, value).re, literal(-stage.factor), z.re), 0};
  });
}

}  // namespace hopsize::gpu
