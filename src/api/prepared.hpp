#pragma once

#include <utility>

#include "api/arrays.hpp"
#include "base/views.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

/// What each public plan holds. The runner refers to the device and the plan, so it comes last
/// and none of them moves.
struct Prepared {
  Prepared(Plan made, Device opened)
      : device(std::move(opened)),
        arrays(device.engine()),
        plan(std::move(made)),
        run(device.engine().prepare(plan)) {}
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;

  /// Of the first pass.
  [[nodiscard]] const Reach& reach() const { return plan.passes()[0].reach; }

  /// Which axis of a caller's array counts frames.
  [[nodiscard]] int frame_axis() const { return plan.layout == Layout::frames_last ? 2 : 1; }

  [[nodiscard]] Shape shape_of(std::int64_t clips, std::int64_t frames, std::int64_t values) const {
    return frame_axis() == 2 ? Shape{clips, values, frames} : Shape{clips, frames, values};
  }

  /// Checks a result in the plan's layout, and gives it as {clips, frames, values}.
  [[nodiscard]] View result(const View& out, DataType input, std::int64_t clips,
                            std::int64_t frames) const {
    require_result_type(plan.output().is_complex, input, out.type);
    return swap_axes(arrays.output("out", out, shape_of(clips, frames, plan.output().count),
                                   Contiguous::rows_or_columns),
                     1, frame_axis());
  }

  /// For a plan that starts at frames of real values, {clips, frames, values}.
  void run_on_frames(const ConstView& frames, const View& out, const RunOptions& how) const {
    check(how);
    require_type("S", frames.type, kFloatTypes);
    require_shape("S", frames.shape, {frames.shape[0], frames.shape[1], plan.input().count});
    const Job job = {
        .input = arrays.input("S", frames),
        .out = result(out, frames.type, frames.shape[0], plan.results(frames.shape[1])),
        .how = how};
    arrays.require_apart("out", *job.out, "S", job.input);
    if (element_count(out.shape) > 0) {
      run(job);
    }
  }

  Device device;
  ArrayRules arrays;
  Plan plan;
  Runner run;
};

}  // namespace hopsize::detail
