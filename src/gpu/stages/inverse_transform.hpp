#pragma once

#include <algorithm>
#include <vector>

#include "gpu/kernels/flow.hpp"
#include "gpu/kernels/synthesis.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// Long walks recompute few frames; short ones keep a device busy on little work.
inline Formula groups_for_clip(const Formula& clips, const Formula& hops, std::int64_t overlap,
                               std::int64_t tile_frames) {
  constexpr std::int64_t kGroupsThatFillADevice = 2048;
  const std::int64_t shortest =
      detail::ceil_div(std::max<std::int64_t>(2 * overlap, 1), tile_frames);
  const std::int64_t longest =
      std::max(shortest, std::min<std::int64_t>(32 * overlap / tile_frames, 32));
  const Formula filling = clips * hops / (tile_frames * kGroupsThatFillADevice);
  const Formula tiles = shortest == longest ? shortest : min(max(filling, shortest), longest);
  return ceil_div(hops, tiles * tile_frames - overlap);
}

inline void launch(Piece& piece, Section& own, const stage::InverseTransform& inverse) {
  const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
    const Fusion fusion = piece.fusion(own, own);
    return fitted.fit(
        {inverse.n_fft, inverse.hop, TileUse::synthesis, fusion.input.unit_axis == 1},
        [&](const TileShape& shape) { return synthesis_kernel(fusion, shape, fitted.limits); });
  });
  const std::int64_t overlap = inverse.reach.overlap();
  const std::int64_t first_hop = detail::floor_div(own.first, inverse.hop);
  const Formula hops = piece.launcher.named(
      "hops", ceil_div(own.results + (own.first - first_hop * inverse.hop), inverse.hop));
  const Formula groups = piece.launcher.named(
      "groups_per_clip", groups_for_clip(piece.clips, hops, overlap, kernel.shape.frames));
  Launch launch(piece.launcher, kernel);
  piece.bind_input(launch, "spectra", own);
  launch.bind("out", own.out.swapped()).set("frames", own.clip.stored).set("length", own.results);
  launch.set("first_position", own.first).set("first_hop", first_hop);
  launch.set("tiles", ceil_div(ceil_div(hops, groups) + overlap, kernel.shape.frames));
  launch.run(piece.clips, groups);
}

inline void fuse(Flow& flow, const stage::DivideByEnvelope& stage) {
  const stage::InverseTransform& inverse = stage.inverse;
  std::vector<double> squares = inverse.window;
  std::ranges::transform(squares, squares, squares.begin(), std::multiplies());
  flow.at = [&flow, &inverse, samples = flow.at, table = flow.builder.table(squares)](Int position,
                                                                                      Int) {
    const int span = inverse.win_length();
    const Int last_start = flow.extent.frames - span;
    const RunningSum envelope(flow.builder);
    // From the latest frame over the position to the earliest.
    flow.builder.loop("index", max(position - last_start, position % inverse.hop),
                      min(position + 1, span), inverse.hop,
                      [&](Int index) { envelope.add(table[index]); });
    const Int sample = position - static_cast<int>(inverse.reach.first);
    const Float total = envelope.total();
    const Bool counts = sample >= 0 && sample < flow.extent.stored &&
                        total > literal(stage::InverseTransform::kVanishingEnvelope);
    const Float gradient = samples(max(min(sample, flow.extent.length - 1), 0), 0).re;
    return Complex{select(counts, gradient / total, 0), 0};
  };
}

}  // namespace hopsize::gpu
