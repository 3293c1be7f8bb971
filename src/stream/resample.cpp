#include "stream/plan_pump.hpp"

namespace hopsize {

using std::int64_t;

class ResampleStream::State final : public detail::PlanPump {
 public:
  State(const ResampleOptions& options, const Device& opened, const StreamOptions& chunks)
      : PlanPump(detail::make_plan(options), opened, chunks, detail::sample_type(chunks), 1) {}
};

ResampleStream::ResampleStream(const ResampleOptions& options, const Device& device,
                               const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, device, chunks)) {}
ResampleStream::ResampleStream(ResampleStream&& other) noexcept = default;
ResampleStream& ResampleStream::operator=(ResampleStream&& other) noexcept = default;
ResampleStream::~ResampleStream() = default;

int64_t ResampleStream::latency() const { return state_->latency(); }

int64_t ResampleStream::samples(int64_t samples, int64_t stream) const {
  return state_->due(samples, stream);
}

int64_t ResampleStream::tail_samples(int64_t stream) const { return state_->tail(stream); }

int64_t ResampleStream::max_samples(int64_t samples) const { return state_->max_results(samples); }

int64_t ResampleStream::push(const ConstView& chunk, const View& out, const Ragged& ragged,
                             const RunOptions& how) {
  return state_->push({state_->samples_in(chunk)}, state_->samples_out(out, state_->streams()),
                      ragged, how);
}

int64_t ResampleStream::finish(const View& out, const Ending& ending, const RunOptions& how) {
  return state_->finish(state_->samples_out(out, state_->rows_of(ending.stream).count), ending, {},
                        how);
}

void ResampleStream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
