#pragma once

#include <algorithm>
#include <vector>

#include "gpu/kernels/flow.hpp"
#include "gpu/kernels/synthesis.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// The tiles in a group's run. It transforms again the frames that reach into the run, so long runs
/// waste less. Short ones fill a device with little work, and leave less of it idle at the end.
inline Formula tiles_in_run(Launcher& launcher, const Formula& clips, const Formula& hops,
                            int n_fft, std::int64_t overlap, const TileShape& shape) {
  const std::int64_t frames = shape.frames;
  const std::int64_t at_once =
      std::max(launcher.context.limits.multiprocessor.count * shape.resident_groups, 1);
  const std::int64_t usual_run = std::max<std::int64_t>(48 * overlap, frames);
  const std::int64_t fewest = detail::ceil_div(std::max<std::int64_t>(2 * overlap, 1), frames);
  if (launcher.context.limits.cuts_loops) {
    // A thread takes about 256 samples of a run, so that its turns do not grow with the clip.
    const std::int64_t samples = frames * n_fft;
    return std::max(std::min(usual_run / frames, 256 * shape.threads / samples), fewest);
  }
  const Formula waves = launcher.named("waves", max(clips * hops / (usual_run * at_once), 1));
  const auto tiles_for = [&](const Formula& factor) {
    const Formula groups = max(factor * waves * at_once / max(clips, 1), 1);
    return max(ceil_div(ceil_div(hops, groups) + overlap, frames), fewest);
  };
  // A wave that is partly empty takes as long as a full one. A formula cannot choose, so each time
  // carries its factor in its lowest bits.
  const auto time_for = [&](int factor) {
    const Formula tiles = tiles_for(factor);
    return ceil_div(clips * ceil_div(hops, tiles * frames - overlap), at_once) * tiles * 8 + factor;
  };
  const Formula least =
      launcher.named("least_time", min(time_for(1), min(time_for(2), time_for(4))));
  return tiles_for(least - least / 8 * 8);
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
  const Formula tiles = piece.launcher.named(
      "tiles",
      tiles_in_run(piece.launcher, piece.clips, hops, inverse.n_fft, overlap, kernel.shape));
  Launch launch(piece.launcher, kernel);
  piece.bind_input(launch, "spectra", own);
  launch.bind("out", own.out.swapped()).set("frames", own.clip.stored).set("length", own.results);
  launch.set("first_position", own.first).set("first_hop", first_hop);
  launch.set("tiles", tiles)
      .run(piece.clips, ceil_div(hops, tiles * kernel.shape.frames - overlap));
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
