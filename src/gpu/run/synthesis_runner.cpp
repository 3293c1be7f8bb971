#include <algorithm>

#include "gpu/kernels/synthesis.hpp"
#include "gpu/run/launch_rules.hpp"
#include "gpu/run/runners.hpp"
#include "gpu/run/spectra_input.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;
using detail::floor_div;
using std::int64_t;

void synthesise(Context& context, const detail::SynthesisPlan& plan,
                KernelVariants<SpectraType>& kernels, const detail::SynthesisJob& job) {
  Call call(context, job.how);
  const int64_t overlap = overlapping_frames(plan);
  const int64_t frame_bytes = 8 * std::max(plan.bins(), plan.hop);
  const int64_t piece_hops =
      std::max<int64_t>(context.piece_bytes() / frame_bytes - overlap - 1, 1);
  const int64_t piece_samples = std::min(piece_hops * plan.hop, job.out.shape[2]);
  SpectraInput spectra(call, job.spectra, piece_hops + overlap + 1, job.out);
  Output out(call, rows_as_clips(job.out), 2, {1, 1, piece_samples});
  const LoadedKernel& kernel = kernels.get(context, spectra.type(), [&](const Context& fitted) {
    return fit_synthesis(fitted, plan, spectra.type());
  });

  const int64_t all_frames = job.spectra.first.shape[1];
  const auto run_piece = [&](int64_t first_clip, int64_t clips, int64_t first, int64_t samples) {
    const int64_t position = job.first_position + first;
    const int64_t first_hop = floor_div(position, plan.hop);
    const int64_t end_hop = ceil_div(position + samples, plan.hop);
    // Past the last frame's reach there are no frames to bind, and the samples are zero.
    const int64_t first_frame = std::max<int64_t>(first_hop - overlap, 0);
    const int64_t frames = std::max<int64_t>(std::min(end_hop, all_frames) - first_frame, 0);
    const int64_t hops = end_hop - first_hop;
    const int64_t groups = groups_for_clip(clips, hops, overlap, kernel.shape.frames);

    Launch launch(call, kernel);
    spectra.bind(launch, first_clip, clips, first_frame, frames);
    launch.bind("out", out.target({first_clip, 0, first}, {clips, 1, samples}));
    launch.set("length", samples).set("first_position", position - first_frame * plan.hop);
    launch.set("first_hop", first_hop - first_frame);
    launch.set("tiles", ceil_div(ceil_div(hops, groups) + overlap, kernel.shape.frames));
    launch.run(clips, groups);
    out.commit();
  };
  for_each_range(job.out.shape[1], {spectra.max_clips(), out.max_clips()},
                 [&](int64_t first_clip, int64_t clips) {
                   for_each_range(job.out.shape[2], {piece_samples},
                                  [&](int64_t first, int64_t samples) {
                                    run_piece(first_clip, clips, first, samples);
                                  });
                 });
  call.queue->submit();
}

}  // namespace

detail::Runner<detail::SynthesisJob> make_runner(Context& context,
                                                 const detail::SynthesisPlan& plan) {
  return [&context, &plan, kernels = std::make_shared<KernelVariants<SpectraType>>()](
             const detail::SynthesisJob& job) {
    require_single_precision(context, job.spectra.first.type);
    synthesise(context, plan, *kernels, job);
  };
}

}  // namespace hopsize::gpu
