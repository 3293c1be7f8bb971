#pragma once

#include "gpu/kernels/col2im.hpp"
#include "gpu/kernels/flow.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

inline void launch(Piece& piece, Section& own, const stage::Col2Im& layer) {
  const std::int64_t channels = piece.out_values;
  const Col2ImPatch patch = col2im_patch(layer, channels, piece.launcher.context.limits);
  const LoadedKernel& kernel = piece.kernel(own, patch.channels, [&](const Context& fitted) {
    return col2im_kernel(layer, patch, own.input.type, own.out.type.type, fitted.limits);
  });
  const std::int64_t channel_tiles = detail::ceil_div(channels, patch.channels);
  // Tiles start at a whole step.
  const Formula time_tiles = ceil_div(own.results + own.first % layer.stride, patch.samples);
  Launch(piece.launcher, kernel)
      .bind("columns", own.input)
      .bind("out", own.out.swapped())
      .set("steps", own.clip.stored)
      .set("channels", channels)
      .set("length", own.results)
      .set("channel_tiles", channel_tiles)
      .set("first_step", own.first / layer.stride)
      .set("first_position", own.first)
      .run(piece.clips, time_tiles * channel_tiles);
}

inline void fuse(Flow& flow, const stage::Im2Col& layer) {
  flow.at = [&flow, &layer, samples = flow.at](Int step, Int value) {
    const Int sample =
        step * layer.stride + value % layer.kernel_size * layer.dilation - layer.padding_left;
    const Float gradient =
        samples(max(min(sample, flow.extent.length - 1), 0), value / layer.kernel_size).re;
    return Complex{select(sample >= 0 && sample < flow.extent.stored, gradient, 0), 0};
  };
}

}  // namespace hopsize::gpu
