#include "gpu/kernels/col2im.hpp"

#include <algorithm>

#include "export/operations.hpp"
#include "gpu/run/launch_rules.hpp"
#include "plan/checks.hpp"

namespace hopsize::exporting {

void add_col2im(Program& program, const Col2ImOptions& options, int channels) {
  using std::int64_t;
  const detail::Col2ImPlan plan = detail::make_plan(options);
  detail::require_between("channels", channels, 1, detail::kMaxStep);
  const Target& target = program.target;
  const gpu::Col2ImTile tile = gpu::col2im_tile(plan, channels, program.context.limits);

  // T steps give T * stride + bias samples before the padding is removed.
  const int64_t bias =
      (plan.kernel_size - 1) * plan.dilation + 1 + plan.output_padding - plan.stride;
  const int64_t padding = plan.padding_left + plan.padding_right;
  const int64_t room = gpu::kMaxBoundElements / channels;
  const Formula steps =
      program.ask("steps", std::max<int64_t>(detail::ceil_div(padding - bias + 1, plan.stride), 1),
                  std::min(room / plan.kernel_size, (room - bias) / plan.stride));
  const Formula length = program.derive("length", steps * plan.stride + (bias - padding));
  // Tiles start at a whole step.
  const Formula reach = length + plan.padding_left % plan.stride;
  const int64_t width = int64_t{channels} * plan.kernel_size;
  const Formula clips = program.ask_clips({steps * width, reach * channels});

  const std::string columns =
      program.add_array("columns", Role::input, target.input_type,
                        {{"clips", clips}, {"steps", steps}, {"values", width}});
  const std::string out =
      program.add_array("out", Role::output, target.output_type,
                        {{"clips", clips}, {"channels", channels}, {"samples", length}});
  const int channel_tiles = detail::ceil_div(channels, tile.channels);
  Launch(program, gpu::col2im_kernel(plan, tile, target.input_type, target.output_type,
                                     program.context.limits))
      .bind("columns", Array::dense(columns, steps, width))
      .bind("out", Array::dense(out, channels, length))
      .set("steps", steps)
      .set("channels", channels)
      .set("length", length)
      .set("channel_tiles", channel_tiles)
      .set("first_step", plan.padding_left / plan.stride)
      .set("first_position", plan.padding_left)
      .run(clips, ceil_div(reach, tile.samples) * channel_tiles);
}

}  // namespace hopsize::exporting
