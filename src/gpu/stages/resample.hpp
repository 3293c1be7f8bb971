#pragma once

#include "gpu/kernels/resample.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// The kernel counts from a multiple of `period`, where the phases start again.
inline Launch launch_resampler(Piece& piece, const Section& own, const LoadedKernel& kernel,
                               std::int64_t period) {
  const detail::Reach& reach = own.pass.reach;
  const std::int64_t skipped = own.first_result % period;
  Launch launch = piece.launch_over_clips(kernel, own);
  launch.bind("signal", own.input.swapped()).bind("out", own.out.swapped()).set("skipped", skipped);
  launch.set("first_start", own.first - (reach.start(skipped) - reach.first));
  return launch;
}

inline void launch(Piece& piece, Section& own, const stage::ResampleBlocks& blocks) {
  const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
    return resample_blocks_kernel(blocks, own.input.type.type, fitted.limits);
  });
  const std::int64_t block = own.pass.reach.block;
  launch_resampler(piece, own, kernel, block)
      .run(piece.clips,
           ceil_div(own.results + own.first_result % block, block * kernel.shape.frames));
}

inline void launch(Piece& piece, Section& own, const stage::Resample& resample) {
  const LoadedKernel& kernel = piece.kernel(own, 0, [&](const Context& fitted) {
    return resample_kernel(resample, own.input.type.type, fitted.limits);
  });
  launch_resampler(piece, own, kernel, own.pass.reach.per)
      .run(piece.clips, ceil_div(own.results, kernel.shape.frames));
}

}  // namespace hopsize::gpu
