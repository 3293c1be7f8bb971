#include "hopsize/analysis.hpp"

#include <algorithm>
#include <vector>

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {

struct Analysis::State : detail::Prepared {
  using Prepared::Prepared;

  [[nodiscard]] const stage::Frame& frame() const {
    detail::require(plan.find<stage::ConstantQ>() == nullptr,
                    "a constant-Q transform has no one window");
    const stage::Frame* transform = plan.find<stage::Transform>();
    return transform != nullptr ? *transform : *plan.find<stage::Frame>();
  }
};

Analysis::Analysis(const AnalysisOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Analysis::frames(std::int64_t samples, std::optional<std::int64_t> pad_to) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  detail::require_between("pad_to", pad_to.value_or(0), 0, detail::kMaxElements);
  return state_->plan.results(samples, pad_to);
}

Shape Analysis::output_shape(std::int64_t clips, std::int64_t samples,
                             std::optional<std::int64_t> pad_to) const {
  const Shape shape = state_->shape_of(clips, frames(samples, pad_to), state_->plan.output().count);
  detail::require_countable("the result", shape);
  return shape;
}

int Analysis::hop_length() const {
  return static_cast<int>(state_->plan.passes()[state_->plan.framing_pass()].reach.hop);
}

std::vector<double> Analysis::window() const {
  const stage::Frame& frame = state_->frame();
  std::vector<double> whole(frame.n_fft);
  std::ranges::copy(frame.window, whole.begin() + frame.window_offset);
  return whole;
}

std::vector<Filter> Analysis::filters() const {
  const auto* bank = state_->plan.find<stage::Filterbank>();
  return bank != nullptr ? bank->filters : std::vector<Filter>();
}

const std::vector<std::string>& Analysis::warnings() const { return state_->plan.warnings; }

void Analysis::run(const ConstView& signal, const View& out, const ClipLengths& clips,
                   const RunOptions& how) const {
  detail::check(how);
  detail::require(clips.seed.value_or(0) >= 0, "seed=", clips.seed.value_or(0),
                  " must not be negative");
  const ConstView input = state_->arrays.signal(signal);
  const auto [count, samples, one] = input.shape;
  const Shape shape = output_shape(count, samples, clips.pad_to);
  const View result = state_->result(out, signal.type, count, shape[state_->frame_axis()]);
  state_->arrays.require_apart("out", result, "signal", input);
  std::vector<detail::Extent> ragged = detail::extents_of(clips.lengths, input.shape);
  detail::Extent whole = {samples, samples};
  const std::span extents = ragged.empty() ? std::span(&whole, 1) : std::span(ragged);
  for (detail::Extent& extent : extents) {
    extent = state_->plan.extent_of(extent.stored, clips.pad_to);
  }
  if (element_count(shape) > 0) {
    state_->run({.input = input,
                 .out = result,
                 .extents = extents,
                 .pad_to = clips.pad_to,
                 .seed = clips.seed,
                 .how = how});
  }
}

}  // namespace hopsize
