#pragma once

#include "gpu/stages/frame.hpp"

namespace hopsize::gpu {

// A Transform is launched as the Frame that it is.

inline void fuse(Flow& flow, const stage::ScaleEnds& ends) {
  flow.map([&ends](const Complex& z, Int /*frame*/, Int bin) {
    const Bool has_mirror_image = bin > 0 && bin < (ends.n_fft + 1) / 2;
    return Complex{select(has_mirror_image, z.re, z.re * literal(ends.factor)), z.im};
  });
}

}  // namespace hopsize::gpu
