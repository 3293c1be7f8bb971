#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpu/kernels/cross.hpp"
#include "gpu/stages/two_sided.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// Of one frame's spectra in scratch memory.
inline std::int64_t spectra_words(const Section& measured, const stage::Cross& cross) {
  return std::int64_t{measured.pass.input.scalars()} * (cross.n_fft + 2);
}

inline void set_result(Launch& launch, const Piece& piece, const Section& own,
                       const stage::Cross& cross, double divisor) {
  const double face_value = detail::face_value(piece.sections[0].input.type.type);
  launch.bind("out", own.out).set_float("gain", cross.scale * face_value * face_value / divisor);
  launch.set_float("not_a_number", std::numeric_limits<double>::quiet_NaN());
}

/// The first kernel of a mean: one that sums a pair of parts, or else the transform of one part.
struct CrossStart {
  const LoadedKernel& kernel;
  bool is_paired = kernel.parameter_index("slots_per_clip") >= 0;

  CrossStart(Piece& piece, const stage::Cross& cross)
      : kernel(piece.kernel(piece.measured(), 0, [&](const Context& fitted) {
          return fit(fitted, piece.measured(), cross);
        })) {}

 private:
  static TileKernel fit(const Context& context, const Section& section, const stage::Cross& cross) {
    const stage::Frame& frame = *section.pass.find<stage::Transforms>();
    std::optional<TileKernel> paired;
    if (section.pass.input.scalars() == 2) {
      const TileRequest request = {frame.n_fft, frame.hop, TileUse::average};
      paired = paired_sum_kernel(frame, cross, section.input.type.type,
                                 context.choose_shapes ? context.choose_shapes(request)
                                                       : tile_shapes(request, context.limits),
                                 context.limits);
    }
    return paired ? std::move(*paired) : fit_part(context, section, 2);
  }
};

/// A piece has one run for each slot.
inline Appetite appetite(Piece& piece, Section& /*own*/, const stage::CrossMean& cross,
                         std::int64_t frames) {
  const Section& measured = piece.measured();
  const detail::Pass& pass = measured.pass;
  const std::int64_t run = frames_in_run(cross, static_cast<int>(pass.reach.hop));
  const std::int64_t run_words = std::max<std::int64_t>(
      cross.terms(), CrossStart(piece, cross).is_paired ? 0 : run * spectra_words(measured, cross));
  const std::int64_t widest = std::max(run_words, run * pass.reach.hop * pass.input.scalars());
  const std::int64_t slots = std::clamp<std::int64_t>(
      std::min(piece.launcher.context.piece_bytes() / 4 / widest, detail::ceil_div(frames, run)), 1,
      4096);
  return {slots * run, std::max(slots * run_words, std::int64_t{2} * cross.terms())};
}

inline void launch(Piece& piece, Section& own, const stage::CrossMean& cross) {
  Launcher& launcher = piece.launcher;
  const Section& measured = piece.measured();
  const int hop = static_cast<int>(measured.pass.reach.hop);
  const Formula runs = ceil_div(measured.results, frames_in_run(cross, hop));
  const Storage slots = launcher.scratch("slots", piece.clips * runs * cross.terms(), 0);
  const auto sum = [&](Launch& launch, int groups_in_run) {
    launch.set("frames", measured.results).bind("slots", slots).set("slots_per_clip", runs);
    launch.run(piece.clips, runs * groups_in_run);
  };
  if (const CrossStart start(piece, cross); start.is_paired) {
    Launch launch(launcher, start.kernel);
    launch.bind("signal", signal_part(piece, measured, 0));
    launch.bind("partner", signal_part(piece, measured, 1));
    sum(launch.set("stored", measured.clip.stored).set("first_start", measured.first), 1);
  } else {
    const Array spectra = transform_parts(piece, measured, start.kernel, 2);
    Launch launch(launcher, piece.kernel(measured, 1, [&](const Context& fitted) {
      return product_sum_kernel(cross, hop, fitted.limits);
    }));
    sum(launch.bind("spectra", spectra), groups_in_product_sum(cross));
  }

  if (!piece.statistic && !piece.applies) {
    const int words = 2 * cross.terms();
    piece.statistic =
        Array::dense(launcher.scratch("totals", piece.clips * words, 0), {}, 1, words);
  }
  Launch launch(launcher, piece.kernel(own, piece.applies ? 1 : 0, [&](const Context& fitted) {
    return (piece.applies ? cross_result_kernel : cross_totals_kernel)(cross, fitted.limits);
  }));
  launch.bind("slots", slots).set("slots_per_clip", runs);
  if (piece.statistic) {
    launch.bind("totals", *piece.statistic).set("resume", piece.measured_before > 0 ? 1 : 0);
  }
  if (piece.applies) {
    set_result(launch, piece, own, cross,
               static_cast<double>(measured.results.number() + piece.measured_before));
  }
  launch.run(piece.clips, detail::ceil_div(piece.applies ? own.pass.output.count : cross.terms(),
                                           kValuesInCrossGroup));
}

/// A clip is one piece.
inline Appetite appetite(Piece& piece, Section& /*own*/, const stage::CrossMedian& cross,
                         std::int64_t frames) {
  const Limits& limits = piece.launcher.context.limits;
  const Section& measured = piece.measured();
  const std::int64_t words = spectra_words(measured, cross);
  const std::int64_t widest =
      std::max(words, measured.pass.reach.hop * measured.pass.input.scalars());
  // Counts are floats, and lavapipe ends a thread's loops after 65535 turns in all.
  const std::int64_t most =
      std::min<std::int64_t>(std::min(limits.max_binding_bytes / 4, kMaxBoundElements) / widest,
                             limits.short_code ? 512 * group_threads(limits) : 1 << 24);
  if (frames > most) {
    throw DeviceError(detail::message("a median keeps all ", frames,
                                      " segments, but this device holds at most ", most,
                                      " of this size: use the mean, or the device \"cpu\""));
  }
  return {frames, frames * words};
}

inline void launch(Piece& piece, Section& own, const stage::CrossMedian& cross) {
  const Section& measured = piece.measured();
  const LoadedKernel& of_part = piece.kernel(
      measured, 0, [&](const Context& fitted) { return fit_part(fitted, measured, 1); });
  const Array spectra = transform_parts(piece, measured, of_part, 1);
  Launch launch(piece.launcher, piece.kernel(own, 0, [&](const Context& fitted) {
    return cross_median_kernel(cross, fitted.limits);
  }));
  launch.bind("spectra", spectra).set("frames", measured.results);
  set_result(launch, piece, own, cross, stage::CrossMedian::bias(measured.results.number()));
  launch.run(piece.clips, cross.bins_out());
}

}  // namespace hopsize::gpu
