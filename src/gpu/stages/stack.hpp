#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Stack& stack) {
  flow.at = [&flow, &stack, width = flow.values.count, frames = flow.at](Int result, Int value) {
    flow.builder.comment_once("Stacking: each result is several frames side by side");
    const Int frame = flow.first_start + result * stack.stride + value / width;
    return frames(max(min(frame, flow.extent.length - 1), 0), value % width);
  };
}

inline void fuse(Flow& flow, const stage::Unstack& stack) {
  const int width = flow.values.count / stack.frames;
  flow.at = [&flow, &stack, width, stacks = flow.at](Int position, Int value) {
    const Mutable<float> sum = flow.builder.variable<float>("sum", 0);
    const Int first = max(position - (stack.frames - stack.stride), 0) / stack.stride;
    flow.builder.loop("stack", first, min(position / stack.stride + 1, flow.extent.stored), 1,
                      [&](Int item) {
                        const Int part = position - item * stack.stride;
                        sum.set(sum.get() + stacks(item, part * width + value).re);
                      });
    return Complex{sum.get(), 0};
  };
}

}  // namespace hopsize::gpu
