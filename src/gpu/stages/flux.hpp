#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Flux& flux) {
  flow.at = [&builder = flow.builder, &flux, width = flow.values.count / flux.frames,
             stacks = flow.at](Int item, Int /*value*/) {
    const RunningSum sum(builder);
    builder.loop("band", 0, width, 1, [&](Int band) {
      const Mutable<float> largest = builder.variable("largest", stacks(item, band).re);
      if (flux.max_size > 1) {
        const Int first = band - flux.max_size / 2;
        builder.loop("other", max(first, 0), min(first + flux.max_size, width), 1,
                     [&](Int other) { largest.set(max(largest.get(), stacks(item, other).re)); });
      }
      sum.add(at_least(stacks(item, band + flux.lag * width).re - largest.get(), 0));
    });
    return Complex{sum.total() / literal(width), 0};
  };
}

}  // namespace hopsize::gpu
