#include "hopsize/analysis.hpp"

#include <algorithm>
#include <vector>

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {

struct Analysis::State : detail::Prepared {
  using Prepared::Prepared;
};

Analysis::Analysis(const AnalysisOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Analysis::frames(std::int64_t samples) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  return state_->plan.results(samples);
}

Shape Analysis::output_shape(std::int64_t clips, std::int64_t samples) const {
  const Shape shape = state_->shape_of(clips, frames(samples), state_->plan.output().count);
  detail::require_countable("the result", shape);
  return shape;
}

const std::vector<std::string>& Analysis::warnings() const { return state_->plan.warnings; }

void Analysis::run(const ConstView& signal, const View& out, const ClipLengths& clips,
                   const RunOptions& how) const {
  const auto [one, count, samples] = signal.shape;
  detail::check(how);
  detail::require_type("signal", signal.type, detail::kSampleTypes);
  const ConstView input = state_->arrays.input("signal", signal);
  detail::require_shape("signal", signal.shape, {1, count, samples});
  detail::require_between("pad_to", clips.pad_to.value_or(0), 0, detail::kMaxElements);
  const Shape shape = output_shape(count, clips.pad_to.value_or(samples));
  const View result = state_->result(out, signal.type, count, shape[state_->frame_axis()]);
  state_->arrays.require_apart("out", result, "signal", input);

  const auto extent_of = [&](std::int64_t stored) {
    const std::int64_t length = clips.pad_to.value_or(stored);
    return detail::Extent{std::min(stored, length), length};
  };
  detail::require(clips.lengths.empty() || std::ssize(clips.lengths) == count, "lengths has ",
                  clips.lengths.size(), " values; it must have one for each of the ", count,
                  " clips");
  std::vector<detail::Extent> ragged;
  ragged.reserve(clips.lengths.size());
  for (const std::int64_t length : clips.lengths) {
    detail::require(length >= 0 && length <= samples, "lengths[", ragged.size(), "]=", length,
                    " must be from 0 to the signal's ", samples, " samples");
    ragged.push_back(extent_of(length));
  }
  const detail::Extent whole = extent_of(samples);
  if (element_count(shape) > 0) {
    state_->run({.input = detail::samples_as_items(input),
                 .out = result,
                 .extents = ragged.empty() ? std::span(&whole, 1) : std::span(ragged),
                 .how = how});
  }
}

}  // namespace hopsize
