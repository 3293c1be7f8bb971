#pragma once

#include <algorithm>
#include <limits>

#include "gpu/kernels/clamp.hpp"
#include "gpu/stages/frame.hpp"

namespace hopsize::gpu {

inline Numbers numbers(const stage::Clamp& clamp) {
  return {{"range", std::min<double>(clamp.range, std::numeric_limits<float>::max())},
          {"relative", clamp.is_relative ? 1 : 0}};
}

inline void fuse(Flow& flow, const stage::Clamp& clamp) {
  const Float largest = FinalMaximum(flow.builder, flow.clip).largest();
  const Float origin = select(flow.number("relative", 0) > 0, largest, 0).named("origin");
  const Float lowest = (largest - origin - flow.number("range", clamp.range)).named("lowest");
  flow.map([=](const Complex& z, Int, Int) {
    explain(z, "Each level is raised to its clip's maximum, less the range");
    // Fused with a product before it, the difference would not be exactly 0 at the maximum.
    return Complex{at_least(origin.is(0) ? z.re : opaque(z.re) - origin, lowest), 0};
  });
}

inline Formula maxima_stride(const Formula& frames) { return ceil_div(frames, kStripFrames) + 1; }

/// Then the values are cheaper to compute twice than to store.
inline bool measures_arrays(Piece& piece) { return piece.measured().pass.reach.is_one_to_one(); }

inline Appetite appetite(Piece& piece, Section& own, const stage::Clamp& /*clamp*/,
                         std::int64_t frames) {
  const bool needs_room = own.pass.stages.size() > 1 && !measures_arrays(piece);
  return {frames, needs_room ? frames * own.pass.input.count : maxima_stride(frames).number()};
}

inline void launch(Piece& piece, Section& own, const stage::Clamp& clamp) {
  Section& measured = piece.measured();
  const Formula stride = measures_arrays(piece) ? 1 : maxima_stride(piece.most_measured);
  if (!piece.statistic) {
    piece.statistic = {piece.launcher.zeros("maxima", piece.clips * stride)};
  }
  const auto bind_maxima = [&](Launch& launch) {
    launch.bind("maxima", *piece.statistic).set("maxima_stride", stride);
  };

  if (measures_arrays(piece)) {
    own.input = measured.input;
    measured.out = own.out;
    const auto measure = [](Flow& flow) {
      flow.builder.comment("The largest level of each clip");
      const MaximumMeter meter(flow.builder, flow.clip);
      flow.for_each(Flow::Order::into_workspace,
                    [&](Int, Int, const Complex& z) { meter.count(z.re); });
      meter.publish();
    };
    if (piece.measures) {
      piece.launch_on_arrays(measured, measured, measure, bind_maxima);
    }
    if (piece.applies) {
      piece.launch_on_arrays(measured, own, {}, bind_maxima);
    }
    return;
  }

  // A clamp gives the same before and after rounding to 16 bits.
  const bool in_place = own.pass.stages.size() == 1;
  measured.out = own.input = in_place ? own.out : piece.room_for(measured, "features");
  if (piece.measures || !in_place || !piece.results_persist) {
    launch_analysis(piece, measured, &clamp, bind_maxima);
  }
  if (piece.applies && !in_place) {
    piece.launch_on_arrays(own, own, {}, bind_maxima);
  } else if (piece.applies) {
    const int rows = own.pass.input.count;
    const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
      return clamp_kernel(clamp, rows, own.out.type, fitted.limits);
    });
    Launch launch = piece.launch_over_clips(kernel, own);
    bind_maxima(launch.bind("out", own.out));
    launch.run(piece.clips, ceil_div(own.results, kernel.shape.frames) *
                                clamp_groups_in_tile(rows, own.out.type));
  }
}

inline void launch(Piece& piece, Section& own, const stage::ClampGradient& /*clamp*/) {
  const Storage maxima = piece.launcher.zeros("maxima", piece.clips);
  const Storage sums = piece.launcher.scratch("sums", piece.clips * 2 * kClampGradientGroups, 0);
  for (int phase = 0; phase < 3; ++phase) {
    const LoadedKernel& kernel = piece.kernel(own, phase, [&](const Context& fitted) {
      return clamp_gradient_kernel(piece.fusion(own, own), phase, fitted.limits);
    });
    Launch launch = piece.launch_over_clips(kernel, own);
    piece.bind_input(launch, "values", own);
    launch.bind("maxima", maxima).set("maxima_stride", 1);
    if (phase > 0) {
      launch.bind("sums", sums);
    }
    if (phase > 1) {
      launch.bind("out", own.out);
    }
    launch.run(piece.clips, kClampGradientGroups);
  }
}

}  // namespace hopsize::gpu
