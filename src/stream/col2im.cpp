#include "plan/checks.hpp"
#include "stream/plan_pump.hpp"

namespace hopsize {
namespace {

using std::int64_t;

DataType column_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::float32);
  detail::require_type("columns", type, detail::kFloatTypes);
  return type;
}

int64_t column_width(const Col2ImOptions& plan, int64_t channels) {
  detail::require_between("channels", channels, 1, detail::kMaxFilters);
  return channels * plan.kernel_size;
}

}  // namespace

class Col2ImStream::State final : public detail::PlanPump {
 public:
  State(const Col2ImOptions& options, int64_t channel_count, const Device& opened,
        const StreamOptions& chunks)
      : PlanPump(detail::make_plan(options), opened, chunks, column_type(chunks),
                 column_width(options, channel_count)),
        channels(channel_count) {}

  [[nodiscard]] View samples(const View& out, int64_t rows) const {
    detail::require_type("out", out.type, {type()});
    return detail::swap_axes(arrays.output("out", out, {rows, channels, out.shape[2]}), 1, 2);
  }

  const int64_t channels;
};

Col2ImStream::Col2ImStream(const Col2ImOptions& options, int64_t channels, const Device& device,
                           const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, channels, device, chunks)) {}
Col2ImStream::Col2ImStream(Col2ImStream&& other) noexcept = default;
Col2ImStream& Col2ImStream::operator=(Col2ImStream&& other) noexcept = default;
Col2ImStream::~Col2ImStream() = default;

int64_t Col2ImStream::latency() const { return state_->latency(); }

int64_t Col2ImStream::samples(int64_t steps, int64_t stream) const {
  return state_->due(steps, stream);
}

int64_t Col2ImStream::tail_samples(int64_t stream) const { return state_->tail(stream); }

int64_t Col2ImStream::max_samples(int64_t steps) const { return state_->max_results(steps); }

int64_t Col2ImStream::push(const ConstView& columns, const View& out, const Ragged& ragged,
                           const RunOptions& how) {
  const int64_t width = state_->channels * state_->plan.input().count;
  detail::require_shape("columns", columns.shape, {state_->streams(), columns.shape[1], width});
  return state_->push({state_->chunk("columns", columns)}, state_->samples(out, state_->streams()),
                      ragged, how);
}

int64_t Col2ImStream::finish(const View& out, const Ending& ending, const RunOptions& how) {
  return state_->finish(state_->samples(out, state_->rows_of(ending.stream).count), ending, {},
                        how);
}

void Col2ImStream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
