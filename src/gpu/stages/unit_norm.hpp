#pragma once

#include <functional>
#include <limits>

#include "gpu/kernels/frame_fold.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::UnitNorm& norm) {
  if (norm.threshold) {
    flow.map([least = literal(*norm.threshold)](const Complex& z, Int, Int) {
      return Complex{select(z.re < least && !is_nan(z.re), Float(0), z.re), 0};
    });
  }
  if (!norm.order) {
    return;
  }
  const Sheet sheet = flow.gather();
  flow.builder.comment("Each frame's norm");
  const Floats largest = largest_in_frames(flow, sheet);
  const auto is_silent = [largest](Int frame) {
    return largest[frame] < std::numeric_limits<float>::min();
  };
  // Shares of the largest neither overflow nor vanish in their powers.
  const auto share = [=](Int frame, Int value) {
    return sheet.load(frame, value).re / select(is_silent(frame), Float(1), largest[frame]);
  };
  if (!norm.sums()) {
    flow.read_from(sheet.values, [share](Int frame, Int value) {
      return Complex{share(frame, value), 0};
    });
    return;
  }
  const double order = *norm.order;
  const Floats sums = fold_frames(
      flow, sheet.values,
      [&](Int frame, Int value) { return power_of(abs(share(frame, value)), order); }, std::plus());
  flow.read_from(sheet.values, [=](Int frame, Int value) {
    const Float length = select(is_silent(frame), Float(1), power_of(sums[frame], 1 / order));
    return Complex{share(frame, value) / length, 0};
  });
}

}  // namespace hopsize::gpu
