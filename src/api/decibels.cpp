#include "hopsize/decibels.hpp"

#include "api/prepared.hpp"
#include "base/message.hpp"

namespace hopsize {

void to_decibels(const ConstView& values, const View& out, const DecibelOptions& options,
                 const Device& device, const RunOptions& how) {
  const detail::Prepared prepared(detail::make_plan(options, values.type), device);
  const detail::ArrayRules& arrays = prepared.arrays;
  detail::check(how);
  detail::require_type("out", out.type, {detail::computed_type(values.type)});
  const ConstView input = arrays.input("values", values);
  detail::require_shape("values", values.shape, {1, values.shape[1], values.shape[2]});
  const View result = arrays.output("out", out, values.shape);
  if (element_count(values.shape) == 0) {
    return;
  }
  detail::require(input.strides[2] == 1, "values has strides ", detail::Axes{values.strides},
                  "; its last axis must be contiguous");
  if (!arrays.same_elements(result, input)) {
    arrays.require_apart("out", result, "values", input);
  }
  prepared.run({.input = detail::samples_as_items(input),
                .out = detail::samples_as_items(result),
                .how = how});
}

}  // namespace hopsize
