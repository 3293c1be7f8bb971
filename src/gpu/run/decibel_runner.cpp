#include <algorithm>

#include "gpu/kernels/elementwise.hpp"
#include "gpu/run/launch_rules.hpp"
#include "gpu/run/operands.hpp"
#include "gpu/run/runners.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {

void run_decibels(Context& context, const detail::DecibelJob& job) {
  using std::int64_t;
  require_single_precision(context, job.values.type);
  Call call(context, job.how);
  const DecibelOptions& options = job.options;
  const int64_t length = job.out.shape[2];
  const Shape piece = {1, 1, std::min(length, context.piece_bytes() / 8)};
  Input values(call, rows_as_clips(job.values), 2, piece, share_buffer(job.values, job.out));
  Output out(call, rows_as_clips(job.out), 2, piece);
  Staging maxima_memory(call);
  const DecibelParameters decibels(options);

  const auto run_rows = [&](int64_t first_row, int64_t rows) {
    const Binding maxima = maxima_memory.reserve_zeros(4 * rows);
    const auto sweep = [&](bool measures) {
      const LoadedKernel& kernel = context.decibel_kernels.get(
          context, {job.values.type, options.absolute, measures}, [&](const Context& fitted) {
            return decibel_kernel(job.values.type, options.absolute, measures, fitted.limits);
          });
      for_each_range(length, {piece[2]}, [&](int64_t first, int64_t count) {
        Launch launch(call, kernel);
        launch.bind("values", values.fetch({first_row, 0, first}, {rows, 1, count}));
        launch.bind("maxima", maxima).set("count", count).set_float("amin", decibels.amin);
        launch.set_float("scale", decibels.scale);
        if (!measures) {
          launch.bind("out", out.target({first_row, 0, first}, {rows, 1, count}));
          launch.set_float("reference", decibels.reference).set_float("range", decibels.range);
          launch.set("relative", options.ref ? 0 : 1);
        }
        launch.run(rows, detail::ceil_div(count, kElementsInGroup));
        if (!measures) {
          out.commit();
        }
      });
    };
    if (options.top_db || !options.ref) {
      sweep(true);
    }
    sweep(false);
  };
  for_each_range(job.out.shape[1], {values.max_clips(), out.max_clips(), context.piece_bytes() / 4},
                 run_rows);
  call.queue->submit();
}

}  // namespace hopsize::gpu
