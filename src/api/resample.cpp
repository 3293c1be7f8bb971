#include "hopsize/resample.hpp"

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {

struct Resample::State : detail::Prepared {
  using Prepared::Prepared;
};

Resample::Resample(const ResampleOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Resample::samples(std::int64_t samples) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  return state_->plan.results(samples);
}

void Resample::run(const ConstView& signal, const View& out, std::span<const std::int64_t> lengths,
                   const RunOptions& how) const {
  const detail::ArrayRules& arrays = state_->arrays;
  detail::check(how);
  const ConstView input = arrays.signal(signal);
  detail::require_type("out", out.type, {detail::computed_type(signal.type)});
  const View result = arrays.output("out", out, {1, signal.shape[1], samples(signal.shape[2])});
  arrays.require_apart("out", result, "signal", input);
  const std::vector<detail::Extent> extents = detail::extents_of(lengths, input.shape);
  if (element_count(result.shape) > 0) {
    state_->run(
        {.input = input, .out = detail::samples_as_items(result), .extents = extents, .how = how});
  }
}

}  // namespace hopsize
