#pragma once

#include <algorithm>
#include <vector>

#include "gpu/kernels/flow.hpp"
#include "gpu/kernels/synthesis.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// Each group transforms again the frames that reach into its run, so long runs waste less. Short
/// ones fill a device with little work, and leave less of it idle at the end.
inline Formula groups_for_clip(const Formula& clips, const Formula& hops, std::int64_t overlap,
                               const TileShape& shape, const Limits& limits) {
  const std::int64_t frames = shape.frames;
  const std::int64_t at_once = std::max(limits.multiprocessor.count * shape.resident_groups, 1);
  const auto tiles_for = [&](std::int64_t overlaps) {
    return detail::ceil_div(std::max<std::int64_t>(overlaps * overlap, 1), frames);
  };
  const Formula one_wave = clips * hops / (frames * at_once);
  const Formula wanted = max(min(one_wave, tiles_for(32)), one_wave / 4);
  const Formula tiles = min(max(wanted, tiles_for(2)), tiles_for(64));
  return ceil_div(hops, tiles * frames - overlap);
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
      "groups_per_clip",
      groups_for_clip(piece.clips, hops, overlap, kernel.shape, piece.launcher.context.limits));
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
