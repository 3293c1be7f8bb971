#include "api/prepared.hpp"
#include "stream/overlap_pump.hpp"

namespace hopsize {
namespace {

using std::int64_t;

detail::Overlap overlap_of(const detail::Col2ImPlan& plan) {
  const int64_t span = (plan.kernel_size - 1) * plan.dilation + 1;
  return {plan.stride, span, plan.padding_left,
          span + plan.output_padding - plan.padding_left - plan.padding_right - plan.stride};
}

DataType column_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::float32);
  detail::require_type("columns", type, detail::kFloatTypes);
  return type;
}

int64_t column_width(const detail::Col2ImPlan& plan, int64_t channels) {
  detail::require_between("channels", channels, 1, detail::kMaxFilters);
  return channels * plan.kernel_size;
}

}  // namespace

class Col2ImStream::State final : public detail::Prepared<detail::Col2ImPlan, detail::Col2ImJob>,
                                  public detail::OverlapPump {
 public:
  State(const Col2ImOptions& options, int64_t channel_count, const Device& opened,
        const StreamOptions& chunks)
      : Prepared(detail::make_plan(options), opened),
        OverlapPump(device.engine(), chunks, column_type(chunks), column_width(plan, channel_count),
                    overlap_of(plan)),
        channels(channel_count) {
    // Scratch memory grows with a result's length, up to that of the engine's longest patch.
    const int64_t patch = std::clamp(16 * plan.stride, 1 << 12, 1 << 15);
    rehearse(rehearsal(std::min(max_samples(slice()), patch)), type(),
             std::min<int64_t>(channels, 512));
  }

  [[nodiscard]] View result(const View& out, int64_t rows) const {
    detail::require_type("out", out.type, {type()});
    return detail::swap_axes(arrays.output("out", out, {rows, channels, out.shape[2]}), 1, 2);
  }

  const int64_t channels;

 private:
  void compute(const detail::Batch& batch) override {
    const auto [rows, steps, width] = batch.items.shape;
    run({.columns =
             detail::part_of(batch.items, {}, {rows, steps, batch.out.shape[2] * plan.kernel_size}),
         .out = detail::swap_axes(batch.out, 1, 2),
         .first_position = position(batch.streams[0]),
         .how = batch.how});
  }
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

int64_t Col2ImStream::max_samples(int64_t steps) const { return state_->max_samples(steps); }

int64_t Col2ImStream::push(const ConstView& columns, const View& out, const Ragged& ragged,
                           const RunOptions& how) {
  const int64_t width = state_->channels * state_->plan.kernel_size;
  detail::require_shape("columns", columns.shape, {state_->streams(), columns.shape[1], width});
  return state_->push({state_->chunk("columns", columns)}, state_->result(out, state_->streams()),
                      ragged, how);
}

int64_t Col2ImStream::finish(const View& out, const Ending& ending, const RunOptions& how) {
  return state_->finish(state_->result(out, state_->rows_of(ending.stream).count), ending, {}, how);
}

void Col2ImStream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
