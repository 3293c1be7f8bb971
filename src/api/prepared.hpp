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

  /// For any plan that gathers. The input is {clips, items, values}.
  void run_on_items(const ConstView& items, const View& out, const ClipLengths& clips,
                    const RunOptions& how) const {
    check(how);
    require_type("the input", items.type, plan.input().is_complex ? kComplexTypes : kSampleTypes);
    const auto [count, length, values] = items.shape;
    require_shape("the input", items.shape, {count, length, plan.input().count});
    std::vector<Extent> extents = extents_of(clips.lengths, items.shape);
    extents.resize(std::max<std::size_t>(extents.size(), 1), {length, length});
    for (Extent& extent : extents) {
      extent = plan.extent_of(extent.stored, clips.pad_to);
    }
    const Job job = {.input = arrays.input("the input", items),
                     .out = result(out, items.type, count, plan.results(length, clips.pad_to)),
                     .extents = extents,
                     .pad_to = clips.pad_to,
                     .seed = clips.seed,
                     .how = how};
    arrays.require_apart("out", *job.out, "the input", job.input);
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
