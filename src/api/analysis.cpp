#include "hopsize/analysis.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "api/prepared.hpp"
#include "plan/checks.hpp"
#include "plan/framing.hpp"

namespace hopsize {
namespace detail {
namespace {

ClipExtent clip_extent(const AnalysisPlan& plan, std::int64_t samples,
                       std::optional<std::int64_t> pad_to) {
  const std::int64_t length = pad_to.value_or(samples);
  return {.stored = std::min(samples, length),
          .length = length,
          .frames = computed_frames(plan, length)};
}

// Empty if the clips all fill their rows.
std::vector<ClipExtent> ragged_extents(const AnalysisPlan& plan, const Shape& signal,
                                       const ClipLengths& clips) {
  require(clips.lengths.empty() || std::ssize(clips.lengths) == signal[1], "lengths has ",
          clips.lengths.size(), " values; it must have one for each of the ", signal[1], " clips");
  std::vector<ClipExtent> extents;
  extents.reserve(clips.lengths.size());
  for (const std::int64_t length : clips.lengths) {
    require(length >= 0 && length <= signal[2], "lengths[", extents.size(), "]=", length,
            " must be from 0 to the signal's ", signal[2], " samples");
    extents.push_back(clip_extent(plan, length, clips.pad_to));
  }
  return extents;
}

}  // namespace
}  // namespace detail

struct Analysis::State : detail::Prepared<detail::AnalysisPlan, detail::AnalysisJob> {
  using Prepared::Prepared;
};

Analysis::Analysis(const AnalysisOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Analysis::frames(std::int64_t samples) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  return detail::result_frames(state_->plan, samples);
}

Shape Analysis::output_shape(std::int64_t clips, std::int64_t samples) const {
  Shape shape = {clips, frames(samples), state_->plan.values()};
  if (state_->plan.layout == Layout::frames_last) {
    std::swap(shape[1], shape[2]);
  }
  detail::require_countable("the result", shape);
  return shape;
}

const std::vector<std::string>& Analysis::warnings() const { return state_->plan.warnings; }

void Analysis::run(const ConstView& signal, const View& out, const ClipLengths& clips,
                   const RunOptions& how) const {
  const detail::AnalysisPlan& plan = state_->plan;
  const detail::ArrayRules& arrays = state_->arrays;
  detail::check(how);
  detail::require_type("signal", signal.type, detail::kSampleTypes);
  detail::require_result_type(plan.spectrum, signal.type, out.type);
  detail::AnalysisJob job;
  job.signal = arrays.input("signal", signal);
  const std::int64_t samples = signal.shape[2];
  detail::require_shape("signal", signal.shape, {1, signal.shape[1], samples});
  detail::require_between("pad_to", clips.pad_to.value_or(0), 0, detail::kMaxElements);
  const Shape shape = output_shape(signal.shape[1], clips.pad_to.value_or(samples));
  job.out = arrays.output("out", out, shape, detail::Contiguous::rows_or_columns);
  arrays.require_apart("out", job.out, "signal", job.signal);
  const auto ragged = detail::ragged_extents(plan, signal.shape, clips);
  if (element_count(shape) == 0) {
    return;
  }

  if (plan.layout == Layout::frames_last) {
    std::swap(job.out.shape[1], job.out.shape[2]);
    std::swap(job.out.strides[1], job.out.strides[2]);
  }
  const detail::ClipExtent whole = detail::clip_extent(plan, samples, clips.pad_to);
  job.extents = ragged.empty() ? std::span(&whole, 1) : std::span(ragged);
  job.first_start = plan.framing.first_start;
  job.how = how;
  state_->run(job);
}

}  // namespace hopsize
