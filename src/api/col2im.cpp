#include "hopsize/col2im.hpp"

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {

struct Col2Im::State : detail::Prepared {
  using Prepared::Prepared;
};

Col2Im::Col2Im(const Col2ImOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Col2Im::samples(std::int64_t steps) const {
  const stage::Col2Im& plan = *state_->plan.find<stage::Col2Im>();
  detail::require_between("steps", steps, 0, detail::kMaxElements / plan.stride);
  if (steps == 0) {
    return 0;
  }
  const int padding = plan.padding_left + plan.padding_right;
  const std::int64_t unpadded = steps * plan.stride + plan.reach().bias + padding;
  detail::require(padding <= unpadded, "padding=(", plan.padding_left, ", ", plan.padding_right,
                  ") must remove at most the ", unpadded, " samples that ", steps, " steps give");
  return unpadded - padding;
}

void Col2Im::run(const ConstView& columns, const View& out, const RunOptions& how) const {
  const stage::Col2Im& plan = *state_->plan.find<stage::Col2Im>();
  const detail::ArrayRules& arrays = state_->arrays;
  detail::check(how);
  detail::require_type("columns", columns.type, detail::kFloatTypes);
  detail::require_type("out", out.type, {columns.type});
  const ConstView input = arrays.input("columns", columns);
  const auto [batch, steps, width] = columns.shape;
  detail::require(width % plan.kernel_size == 0, "columns has rows of ", width,
                  " values; that must be a multiple of kernel_size=", plan.kernel_size);
  const View result = arrays.output("out", out, {batch, width / plan.kernel_size, samples(steps)});
  arrays.require_apart("out", result, "columns", input);
  if (element_count(result.shape) > 0) {
    state_->run({.input = input, .out = detail::swap_axes(result, 1, 2), .how = how});
  }
}

}  // namespace hopsize
