#pragma once

#include "gpu/kernels/standardize.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// A thread's plain sum stays accurate over its share of these.
inline std::int64_t most_frames(const stage::Standardize& /*stage*/) { return 1 << 18; }

inline bool standardizes_in_place(const Section& own) {
  return own.out.type.type == DataType::float32;
}

inline Appetite appetite(Piece& /*piece*/, Section& own, const stage::Standardize& /*stage*/,
                         std::int64_t frames) {
  const std::int64_t stored = standardizes_in_place(own) ? 0 : frames;
  return {frames, std::max<std::int64_t>(stored, kMomentWords) * own.pass.input.count};
}

inline void launch(Piece& piece, Section& own, const stage::Standardize& /*stage*/) {
  Section& measured = piece.measured();
  const bool in_place = standardizes_in_place(own);
  const int rows = own.pass.input.count;
  measured.out = own.input = in_place ? own.out : piece.room_for(measured, "features");
  if (piece.measures || !in_place || !piece.results_persist) {
    piece.launch_pass(measured);
  }
  if (!piece.statistic) {
    piece.statistic = {piece.launcher.scratch("moments", piece.clips * rows * kMomentWords, 0)};
  }
  const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
    return standardize_kernel(piece.fusion(own, own), in_place, fitted.limits);
  });
  Launch launch = piece.launch_over_clips(kernel, own);
  launch.bind("out", own.out).bind("moments", *piece.statistic);
  if (!in_place) {
    launch.bind("features", own.input);
  }
  launch.set("measure", piece.measures ? 1 : 0).set("apply", piece.applies ? 1 : 0);
  launch.set("resume", !piece.measures || piece.measured_before > 0 ? 1 : 0);
  launch.run(piece.clips, detail::ceil_div(rows, standardize_rows(own.out.type)));
}

inline void launch(Piece& piece, Section& own, const stage::StandardizeGradient& /*stage*/) {
  const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
    return standardize_gradient_kernel(piece.fusion(own, own), fitted.limits);
  });
  Launch launch = piece.launch_over_clips(kernel, own);
  piece.bind_input(launch.bind("out", own.out), "values", own);
  launch.run(piece.clips, detail::ceil_div(own.pass.input.count, standardize_rows(own.out.type)));
}

}  // namespace hopsize::gpu
