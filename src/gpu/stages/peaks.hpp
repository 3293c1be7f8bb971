#pragma once

#include <algorithm>
#include <limits>

#include "gpu/kernels/peaks.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

inline void launch(Piece& piece, Section& own, const stage::Peaks& peaks) {
  const PeakOptions options = piece.peak_options;
  const int bins = own.pass.input.count;
  const int variant = 2 * static_cast<int>(options.mode) + (options.interpolate ? 1 : 0);
  Launch launch(piece.launcher, piece.kernel(own, variant, [&](const Context& fitted) {
    return peaks_kernel(peaks, bins, options, fitted.limits);
  }));
  launch.bind("psd", own.input).bind("frequencies", *piece.second_out).bind("powers", own.out);
  launch.bind("cursors", piece.launcher.scratch("cursors", piece.clips * 2, 0));
  launch.set_float("not_a_number", std::numeric_limits<double>::quiet_NaN());
  const int ranks = ranks_in_launch(bins, piece.launcher.context.limits);
  for (std::int64_t first = 0; first < piece.out_values; first += ranks) {
    launch.set("first_rank", first).set("end_rank", std::min(first + ranks, piece.out_values));
    launch.run(piece.clips);
  }
}

}  // namespace hopsize::gpu
