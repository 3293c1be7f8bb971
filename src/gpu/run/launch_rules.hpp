#pragma once

// Which kernels an operation takes and how they are sized, for the runners and the exporter alike.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "gpu/kernels/analysis.hpp"
#include "gpu/kernels/normalise.hpp"
#include "gpu/kernels/running_maximum.hpp"
#include "gpu/kernels/synthesis.hpp"
#include "gpu/kernels/welch.hpp"
#include "gpu/run/context.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {

/// In one binding. Leaves 32-bit indices room for complex words and for a tile's overshoot.
inline constexpr std::int64_t kMaxBoundElements = (std::int64_t{1} << 30) - (1 << 26);

inline bool needs_whole_clip(const detail::AnalysisPlan& plan) {
  return clamps(plan) || plan.standardize;
}

/// Whether the main kernel stores into the result itself. A clamp gives the same before and after
/// rounding to 16 bits.
inline bool works_in_place(const detail::AnalysisPlan& plan, DataType out) {
  return clamps(plan) ? plan.dct.empty() : !plan.standardize || out == DataType::float32;
}

/// What the main kernel stores for each frame.
inline int feature_rows(const detail::AnalysisPlan& plan) {
  return clamps(plan) ? plan.bands() : plan.values();
}

/// Of one clip.
inline int max_frames_in_launch(const detail::AnalysisPlan& plan) {
  return plan.standardize ? 1 << 18 : 1 << 24;
}

inline TileKernel fit_analysis(const Context& context, const detail::AnalysisPlan& plan,
                               DataType signal, TensorType out) {
  return context.fit(tile_request(plan, out), [&](const TileShape& shape) {
    return analysis_kernel(plan, signal, out, shape, context.limits);
  });
}

/// Runs the analysis kernel over these clips. A Count is an integer, or the exporter's formula for
/// one.
template <class Count>
void run_analysis(auto& launch, const detail::AnalysisPlan& plan, const TileShape& shape,
                  const Count& clips, const Count& frames) {
  using detail::ceil_div;
  using std::min;
  const Count tiles = ceil_div(frames, std::int64_t{shape.frames});
  if (!clamps(plan)) {
    launch.run(clips, tiles);
    return;
  }
  const Count turn = min(tiles, Count(tiles_in_turn(shape)));
  launch.set("clip_count", clips).run(clips, ceil_div(tiles, turn) * turn);
}

inline TileKernel fit_synthesis(const Context& context, const detail::SynthesisPlan& plan,
                                SpectraType spectra) {
  const bool frames_contiguous = spectra.tensor.unit_axis == 1;
  return context.fit({plan.n_fft, plan.hop, TileUse::synthesis, frames_contiguous},
                     [&](const TileShape& shape) {
                       return synthesis_kernel(plan, spectra, shape, context.limits);
                     });
}

inline TileKernel fit_welch(const Context& context, const detail::WelchPlan& plan,
                            DataType signal) {
  return context.fit(
      {plan.framing.n_fft, plan.framing.hop, TileUse::average},
      [&](const TileShape& shape) { return welch_kernel(plan, signal, shape, context.limits); });
}

/// The groups that synthesise one clip. Long walks recompute few frames; short ones keep a device
/// busy on little work. A Count is an integer, or the exporter's formula for one.
template <class Count>
Count groups_for_clip(const Count& clips, const Count& hops, std::int64_t overlap,
                      std::int64_t tile_frames) {
  using detail::ceil_div;
  using std::max;
  using std::min;
  constexpr std::int64_t kGroupsThatFillADevice = 2048;
  const std::int64_t shortest = ceil_div(max<std::int64_t>(2 * overlap, 1), tile_frames);
  const std::int64_t longest = max(shortest, min<std::int64_t>(32 * overlap / tile_frames, 32));
  const Count filling = clips * hops / (tile_frames * kGroupsThatFillADevice);
  const Count tiles =
      shortest == longest ? Count(shortest) : min(max(filling, Count(shortest)), Count(longest));
  return ceil_div(hops, tiles * tile_frames - overlap);
}

/// The decibel kernels' parameters of the same names.
struct DecibelParameters {
  double amin;
  double scale;
  double reference;
  double range;

  explicit DecibelParameters(const DecibelOptions& options)
      : amin(std::max<double>(options.amin, std::numeric_limits<float>::min())),
        scale(options.multiplier * std::log10(2.0)),
        reference(options.multiplier * std::log10(std::max(options.ref.value_or(1), amin))),
        range(options.top_db.value_or(-1)) {}
};

}  // namespace hopsize::gpu
