#pragma once

#include "gpu/kernels/analysis.hpp"
#include "gpu/kernels/running_maximum.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// A pass that starts at samples. `bind` gives it the maxima for a clamp that follows.
inline void launch_analysis(Piece& piece, const Section& section,
                            const stage::Clamp* clamp = nullptr,
                            const std::function<void(Launch&)>& bind = {}) {
  const Fusion fusion = piece.fusion(section, section);
  const LoadedKernel& kernel = piece.kernel(section, 0, [&](const Context& fitted) {
    return fitted.fit(tile_request(fusion), [&](const TileShape& shape) {
      return analysis_kernel(fusion, clamp, shape, fitted.limits);
    });
  });
  Launch launch = piece.launch_over_clips(kernel, section);
  launch.bind("signal", section.input.swapped()).set("first_start", section.first);
  launch.bind("out", section.out);
  Formula tiles = ceil_div(section.results, kernel.shape.frames);
  if (clamp != nullptr) {
    const Formula turn = min(tiles, tiles_in_turn(kernel.shape));
    tiles = ceil_div(tiles, turn) * turn;
    bind(launch.set("clip_count", piece.clips));
  }
  launch.run(piece.clips, tiles);
}

/// A Transform too.
inline void launch(Piece& piece, Section& section, const stage::Frame& /*frame*/) {
  launch_analysis(piece, section);
}

inline void fuse(Flow& flow, const stage::Unpad& unpad) {
  flow.at = [&flow, &unpad, padded = flow.at](Int item, Int value) {
    Builder& builder = flow.builder;
    const Int first = static_cast<int>(unpad.first);
    const Int end = first + flow.extent.length;
    const Int length = flow.extent.frames;
    // A plain load, which need not wait, serves all but the items near the ends.
    const Mutable<float> sum =
        builder.variable("sum", padded(max(min(item, end - 1), first) - first, value).re);
    if (unpad.pad_mode == PadMode::constant) {
      return Complex{select(item >= first && item < first + flow.extent.stored, sum.get(), 0), 0};
    }
    const auto add_every = [&](Int step, Int from, Int to) {
      builder.loop("position", from, min(to, end), step,
                   [&](Int position) { sum.set(sum.get() + padded(position - first, value).re); });
    };
    const auto add_repeats = [&] {
      add_every(1, max(select(equal(item, 0), first, item), first),
                select(equal(item, length - 1), end, item + 1));
    };
    // A reflection repeats with a period, in which an item lies twice unless it is a mirror itself.
    const int doubled = unpad.pad_mode == PadMode::symmetric ? 1 : 0;
    const Int period = 2 * (length - 1 + doubled);
    const auto add_congruent = [&](Int position) {
      // No dividend may be negative.
      const Int offset = position + (unpad.first > 0 ? period - first % period : -first);
      add_every(period, first + offset % period, end);
    };
    const auto add_reflections = [&] {
      add_congruent(item);
      builder.when(doubled == 1 ? Bool(true) : item > 0 && item < length - 1,
                   [&] { add_congruent(period - doubled - item); });
    };
    const Bool is_near_end =
        item <= max(first, -first) || item >= end || length - item <= end - length + 1;
    builder.when(is_near_end, [&] {
      sum.set(0);
      builder.when(unpad.pad_mode == PadMode::edge ? Bool(true) : equal(length, 1), add_repeats,
                   add_reflections);
    });
    return Complex{sum.get(), 0};
  };
}

inline void fuse(Flow& flow, const stage::Unemphasize& stage) {
  flow.at = [&flow, &stage, samples = flow.at](Int item, Int /*value*/) {
    const auto at = [&](Int index) {
      return select(index < flow.extent.stored, samples(min(index, flow.extent.length - 1), 0).re,
                    0);
    };
    return Complex{fma(at(item + 1), literal(-stage.coefficient), at(item)), 0};
  };
}

}  // namespace hopsize::gpu
