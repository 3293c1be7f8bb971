#pragma once

#include <algorithm>
#include <functional>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

/// One number for each frame of the tile, in the workspace and after a barrier: its `count` terms,
/// joined from zero in an order that the tile's shape has no say in.
inline Floats fold_frames(Flow& flow, int count,
                          const std::function<Float(Int frame, Int index)>& term,
                          const std::function<Float(Float, Float)>& join) {
  Builder& builder = flow.builder;
  const int frames = flow.group->shape.frames;
  const int parts = std::min(detail::ceil_div(count, kLanes), kLanes);
  const Floats partial = flow.group->recycle(frames * parts);
  for_each_cell(builder, {frames, flow.frames, parts, true}, [&](Int frame, Int part) {
    const Mutable<float> total = builder.variable<float>("total", 0);
    builder.loop("term", part, count, parts,
                 [&](Int index) { total.set(join(total.get(), term(frame, index))); });
    partial.store(part * frames + frame, total.get());
  });
  flow.group->barrier();
  if (parts == 1) {
    return partial;
  }
  return fold_frames(
      flow, parts, [&](Int frame, Int part) { return partial[part * frames + frame]; }, join);
}

inline Floats largest_in_frames(Flow& flow, const Sheet& sheet) {
  return fold_frames(
      flow, sheet.values, [&](Int frame, Int value) { return abs(sheet.load(frame, value).re); },
      [](Float a, Float b) { return max(a, b); });
}

}  // namespace hopsize::gpu
