#include <vector>

#include "export/arrays.hpp"
#include "export/operations.hpp"
#include "gpu/kernels/elementwise.hpp"
#include "gpu/run/launch_rules.hpp"

namespace hopsize::exporting {

void add_decibels(Program& program, const DecibelOptions& options) {
  // A call on no values checks the options.
  std::vector<float> nothing;
  to_decibels(view(nothing), view(nothing), options);

  const DataType type = program.target.input_type;
  const Formula count = program.ask("count", 1, gpu::kMaxBoundElements);
  const Formula clips = program.ask_clips({count});
  const Array values = add_rows(program, "values", Role::input, type, clips, {"values", count});
  const Array out =
      add_rows(program, "out", Role::output, DataType::float32, clips, {"values", count});
  const gpu::DecibelParameters decibels(options);
  const bool needs_maximum = options.top_db || !options.ref;
  const auto sweep = [&](bool measures) {
    Launch launch(program,
                  gpu::decibel_kernel(type, options.absolute, measures, program.context.limits));
    launch.bind("values", values).set("count", count);
    launch.set_float("amin", decibels.amin).set_float("scale", decibels.scale);
    if (needs_maximum) {
      launch.bind("maxima", "maxima");
    }
    if (!measures) {
      launch.bind("out", out).set("relative", options.ref ? 0 : 1);
      launch.set_float("reference", decibels.reference).set_float("range", decibels.range);
    }
    launch.run(clips, ceil_div(count, gpu::kElementsInGroup));
  };
  if (needs_maximum) {
    program.add_zeros("maxima", clips);
    sweep(true);
  }
  sweep(false);
}

}  // namespace hopsize::exporting
