#include "hopsize/decibels.hpp"

#include "api/arrays.hpp"
#include "plan/checks.hpp"

namespace hopsize {

void to_decibels(const ConstView& values, const View& out, const DecibelOptions& options,
                 const Device& device, const RunOptions& how) {
  detail::require_positive("multiplier", options.multiplier);
  detail::require_not_negative("ref", options.ref.value_or(0));
  detail::require_positive("amin", options.amin);
  detail::require_not_negative("top_db", options.top_db.value_or(0));
  detail::check(how);
  detail::require_type("out", out.type, {detail::computed_type(values.type)});

  const detail::ArrayRules arrays(device.engine());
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
  DecibelOptions as_read = options;
  as_read.amin /= detail::face_value(values.type);
  if (as_read.ref) {
    *as_read.ref /= detail::face_value(values.type);
  }
  device.engine().run({.values = input, .out = result, .options = as_read, .how = how});
}

}  // namespace hopsize
