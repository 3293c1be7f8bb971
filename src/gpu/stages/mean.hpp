#pragma once

#include <algorithm>

#include "gpu/kernels/analysis.hpp"
#include "gpu/kernels/welch.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

inline TileKernel fit_welch(const Context& context, const Fusion& fusion) {
  return context.fit(
      {frame_of(fusion).n_fft, frame_of(fusion).hop, TileUse::average},
      [&](const TileShape& shape) { return welch_kernel(fusion, shape, context.limits); });
}

/// The kernel that sums each run of the measured pass's frames into a slot.
struct Summing {
  const Section& section;
  bool from_samples;
  const LoadedKernel& kernel;
  std::int64_t run_frames;

  explicit Summing(Piece& piece)
      : section(piece.measured()),
        from_samples(!section.pass.reach.is_one_to_one()),
        kernel(piece.kernel(section, 0,
                            [&](const Context& fitted) {
                              const Fusion fusion = piece.fusion(section, section);
                              return from_samples
                                         ? fit_welch(fitted, fusion)
                                         : TileKernel{power_sum_kernel(fusion, fitted.limits), {}};
                            })),
        run_frames(from_samples
                       ? frames_in_run(kernel.shape, static_cast<int>(section.pass.reach.hop))
                       : kSpectraInRun) {}
};

/// A piece has one run for each slot.
inline Appetite appetite(Piece& piece, Section& own, const stage::Mean& /*mean*/,
                         std::int64_t frames) {
  const Summing summing(piece);
  const detail::Pass& pass = summing.section.pass;
  const int bins = own.pass.input.count;
  const std::int64_t run_words = summing.run_frames * pass.reach.hop * pass.input.scalars();
  const std::int64_t slots =
      std::clamp<std::int64_t>(std::min(piece.launcher.context.piece_bytes() / 4 /
                                            std::max<std::int64_t>(run_words, 8 * bins),
                                        detail::ceil_div(frames, summing.run_frames)),
                               1, 4096);
  const bool keeps_totals = slots * summing.run_frames < frames;
  return {slots * summing.run_frames,
          std::max<std::int64_t>(slots * bins, keeps_totals ? total_words(bins) : 0)};
}

inline void launch(Piece& piece, Section& own, const stage::Mean& mean) {
  Launcher& launcher = piece.launcher;
  const Summing summing(piece);
  const Section& measured = summing.section;
  const int bins = own.pass.input.count;
  const Formula runs = launcher.named("runs", ceil_div(measured.results, summing.run_frames));
  const Storage slots = launcher.scratch("slots", piece.clips * runs * bins, 0);
  Launch sum(launcher, summing.kernel);
  if (summing.from_samples) {
    sum.bind("signal", measured.input.swapped()).set("stored", measured.clip.stored);
    sum.set("first_start", measured.first);
  } else {
    piece.bind_input(sum, "spectra", measured);
  }
  sum.set("frames", measured.results).bind("slots", slots).set("slots_per_clip", runs);
  sum.run(piece.clips, runs);

  if (!piece.statistic && !piece.applies) {
    const int words = total_words(bins);
    piece.statistic =
        Array::dense(launcher.scratch("totals", piece.clips * words, 0), {}, 1, words);
  }
  const Slots part = !piece.statistic ? Slots::all : piece.applies ? Slots::last : Slots::some;
  Launch launch(launcher, piece.kernel(own, static_cast<int>(part), [&](const Context& fitted) {
    return psd_kernel(mean, part, fitted.limits);
  }));
  launch.bind("slots", slots).set("slots_per_clip", runs);
  if (piece.statistic) {
    launch.bind("totals", *piece.statistic).set("resume", piece.measured_before > 0 ? 1 : 0);
    launch.set("first_lane", piece.measured_before / summing.run_frames % psd_lanes(bins));
  }
  if (piece.applies) {
    launch.bind("psd", own.out)
        .set("reciprocal_frames", measured.results + piece.measured_before,
             Launch::Setting::Kind::reciprocal);
  }
  launch.run(piece.clips, detail::ceil_div(bins, bins_in_psd_group(bins)));
}

}  // namespace hopsize::gpu
