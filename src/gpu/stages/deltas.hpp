#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Deltas& deltas) {
  Builder& builder = flow.builder;
  flow.at = [&builder, frames = deltas.frames, width = flow.values.count / deltas.frames,
             weights = builder.table(deltas.weights), stacks = flow.at](Int item, Int value) {
    builder.comment_once("Deltas: a weighted sum of the frames on each side");
    const Mutable<float> sum = builder.variable<float>("delta", 0);
    builder.loop("part", 0, frames, 1, [&](Int part) {
      const Float weight = weights[value / width * frames + part].named("weight");
      const Float x = stacks(item, part * width + value % width).re;
      sum.set(fma(select(equal(weight, 0), Float(0), x), weight, sum.get()));
    });
    return Complex{sum.get(), 0};
  };
}

}  // namespace hopsize::gpu
