#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.hpp"
#include "gpu/kernels/group.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

/// A value for each bin or band of each of a tile's frames, in its workspace.
struct Sheet {
  int frames = 0;
  int values = 0;
  /// 2 for complex values.
  int parts = 1;
  bool wide = false;
  /// How many consecutive values a warp holds of each frame, when frames run fastest.
  int run = 1;
  /// From frame to frame, in values: an odd number of runs, which keeps frames in different banks.
  int stride = 0;
  Floats memory;

  Sheet(int frames, int values, int parts, const Limits& limits)
      : frames(frames),
        values(values),
        parts(parts),
        wide(limits.wide_access),
        run(std::max(kLanes / parts / static_cast<int>(std::bit_ceil(unsigned(frames))), 1)),
        stride((detail::ceil_div(values, run) | 1) * run) {}

  [[nodiscard]] int words() const { return frames * stride * parts; }
  /// Real values in one load.
  [[nodiscard]] int load_width() const { return wide ? std::min(run, 4) : 1; }

  [[nodiscard]] Complex load(Int frame, Int value) const {
    const Int word = frame * (stride * parts) + value * parts;
    if (parts == 2 && wide) {
      const std::vector<Float> both = memory.load(word, 2);
      return {both[0], both[1]};
    }
    return {memory[word], parts == 2 ? memory[word + 1] : 0};
  }

  void store(Int frame, Int value, const Complex& z) const {
    const Int word = frame * (stride * parts) + value * parts;
    if (parts == 2 && wide) {
      memory.store(word, std::array{z.re, z.im});
      return;
    }
    memory.store(word, z.re);
    if (parts == 2) {
      memory.store(word + 1, z.im);
    }
  }

  /// Zeroes the rest of each frame's last wide load.
  void clear_margin(Builder& builder) const {
    for_each_item(builder, frames, [&](Int frame) {
      for (int value = values; value % load_width() != 0; ++value) {
        store(frame, value, {});
      }
    });
  }
};

}  // namespace hopsize::gpu
