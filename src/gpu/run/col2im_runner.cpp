#include <algorithm>

#include "gpu/kernels/col2im.hpp"
#include "gpu/run/operands.hpp"
#include "gpu/run/runners.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;
using std::int64_t;

using Kernels = KernelVariants<std::pair<DataType, Col2ImTile>>;

void overlap_add(Context& context, const detail::Col2ImPlan& plan, Kernels& kernels,
                 const detail::Col2ImJob& job) {
  Call call(context, job.how);
  const Col2ImTile tile = col2im_tile(plan, job.out.shape[1], context.limits);
  const LoadedKernel& kernel =
      kernels.get(context, {job.columns.type, tile}, [&](const Context& fitted) {
        return col2im_kernel(plan, tile, job.columns.type,
                             Output::kernel_type(context.limits, job.out.type), fitted.limits);
      });

  // Wide layers are cut by channel too, so that a piece holds more than the steps that it shares.
  const int64_t overlap = overlapping_steps(plan);
  const int64_t all_steps = job.columns.shape[1];
  const int64_t cell_bytes = 4 * int64_t{std::max(plan.kernel_size, plan.stride)};
  const int64_t cells = context.piece_bytes() / cell_bytes;
  const int64_t least_steps = std::min(2 * (overlap + 1), all_steps + 1);
  const int64_t piece_channels = std::clamp<int64_t>(cells / least_steps, 1, job.out.shape[1]);
  const int64_t piece_steps = std::max(cells / piece_channels - least_steps / 2, int64_t{1});
  const int64_t piece_samples = std::min(piece_steps * plan.stride, job.out.shape[2]);
  Input columns(
      call, job.columns, 2,
      {1, std::min(piece_steps + overlap + 1, all_steps), piece_channels * plan.kernel_size},
      share_buffer(job.columns, job.out));
  Output out(call, job.out, 2, {1, piece_channels, piece_samples});

  const auto run_piece = [&](const Shape& origin, const Shape& shape) {
    const int64_t position = job.first_position + origin[2];
    const int64_t own_step = position / plan.stride;
    const int64_t first_step = std::max<int64_t>(own_step - overlap, 0);
    const int64_t end_step = std::min(ceil_div(position + shape[2], plan.stride), all_steps);
    const int64_t steps = std::max<int64_t>(end_step - first_step, 0);
    const int64_t channel_tiles = ceil_div(shape[1], tile.channels);
    const int64_t time_tiles = ceil_div(position + shape[2] - own_step * plan.stride, tile.samples);
    Launch(call, kernel)
        .bind("columns", columns.fetch({origin[0], first_step, origin[1] * plan.kernel_size},
                                       {shape[0], steps, shape[1] * plan.kernel_size}))
        .bind("out", out.target(origin, shape))
        .set("steps", steps)
        .set("channels", shape[1])
        .set("length", shape[2])
        .set("channel_tiles", channel_tiles)
        .set("first_step", own_step - first_step)
        .set("first_position", position - first_step * plan.stride)
        .run(shape[0], channel_tiles * time_tiles);
    out.commit();
  };
  const Shape& whole = job.out.shape;
  for_each_range(
      whole[0], {columns.max_clips(), out.max_clips()}, [&](int64_t clip, int64_t clips) {
        for_each_range(whole[1], {piece_channels}, [&](int64_t channel, int64_t channels) {
          for_each_range(whole[2], {piece_samples}, [&](int64_t sample, int64_t samples) {
            run_piece({clip, channel, sample}, {clips, channels, samples});
          });
        });
      });
  call.queue->submit();
}

}  // namespace

detail::Runner<detail::Col2ImJob> make_runner(Context& context, const detail::Col2ImPlan& plan) {
  return [&context, &plan, kernels = std::make_shared<Kernels>()](const detail::Col2ImJob& job) {
    require_single_precision(context, job.columns.type);
    overlap_add(context, plan, *kernels, job);
  };
}

}  // namespace hopsize::gpu
