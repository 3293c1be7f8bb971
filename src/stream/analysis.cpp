#include "plan/checks.hpp"
#include "stream/plan_pump.hpp"

namespace hopsize {
namespace {

using std::int64_t;

detail::Plan streamable_plan(const AnalysisOptions& options) {
  detail::Plan plan = detail::make_plan(options);
  detail::require(!plan.statistic_pass(), "the step \"",
                  options.standardize ? "standardize" : "log_top",
                  "\" needs statistics of the whole clip, so it cannot be streamed: stream the "
                  "unnormalized options, and normalize their frames afterwards");
  return plan;
}

}  // namespace

class Stream::State final : public detail::PlanPump {
 public:
  State(const AnalysisOptions& options, const Device& opened, const StreamOptions& chunks,
        std::optional<int64_t> pad_to)
      : PlanPump(streamable_plan(options), opened, chunks, detail::sample_type(chunks), 1, {},
                 pad_to) {}

  [[nodiscard]] View frames(const View& out, int64_t rows) const {
    return result(out, type(), rows, out.shape[frame_axis()]);
  }
};

Stream::Stream(const AnalysisOptions& options, const Device& device, const StreamOptions& chunks,
               std::optional<int64_t> pad_to)
    : state_(std::make_unique<State>(options, device, chunks, pad_to)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

int64_t Stream::latency() const { return state_->latency(); }

int64_t Stream::frames(int64_t samples, int64_t stream) const {
  return state_->due(samples, stream);
}

int64_t Stream::tail_frames(int64_t stream) const { return state_->tail(stream); }

int64_t Stream::max_frames(int64_t samples) const { return state_->max_results(samples); }

Shape Stream::output_shape(int64_t frames) const {
  const Shape shape = state_->shape_of(state_->streams(), frames, state_->plan.output().count);
  detail::require_countable("the result", shape);
  return shape;
}

const std::vector<std::string>& Stream::warnings() const { return state_->plan.warnings; }

int64_t Stream::push(const ConstView& chunk, const View& out, const Ragged& ragged,
                     const RunOptions& how) {
  return state_->push({state_->samples_in(chunk)}, state_->frames(out, state_->streams()), ragged,
                      how);
}

int64_t Stream::finish(const View& out, const Ending& ending, const RunOptions& how) {
  return state_->finish(state_->frames(out, state_->rows_of(ending.stream).count), ending, {}, how);
}

void Stream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
