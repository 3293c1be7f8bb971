#include <algorithm>
#include <functional>

#include "api/prepared.hpp"
#include "engine/views.hpp"
#include "plan/arithmetic.hpp"
#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "stream/pump.hpp"

namespace hopsize {
namespace {

using detail::AnalysisPlan;
using detail::Progress;
using std::int64_t;

AnalysisPlan streamable_plan(const AnalysisOptions& options) {
  AnalysisPlan plan = detail::make_plan(options);
  detail::require(!needs_whole_clip(options), "the step \"",
                  options.standardize ? "standardize" : "log_top",
                  "\" needs statistics of the whole clip, so it cannot be streamed: stream the "
                  "unnormalized options, and normalize their frames afterwards");
  return plan;
}

DataType sample_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::float32);
  detail::require_type("a chunk", type, detail::kSampleTypes);
  return type;
}

/// When frames become complete, and which samples they read.
struct Timing {
  explicit Timing(const detail::FramingPlan& framing)
      : lag(std::max(framing.first_start + framing.win_length(), framing.hop - framing.count_bias)),
        least(1 + std::max<int64_t>(mirrored_at_start(framing), 0)),
        look_back(std::max<int64_t>(2 * overhang(framing) + 2 - framing.win_length(), 1)) {}

  /// Frame t needs t * hop + lag samples, and every frame needs `least`.
  int64_t lag;
  int64_t least;
  /// The samples before a frame that pre-emphasis, or a reflection at the clip's end, can read.
  int64_t look_back;

  [[nodiscard]] int64_t latency() const { return std::max(lag, least); }

 private:
  static int64_t mirrored_at_start(const detail::FramingPlan& framing) {
    return framing.pad_mode == PadMode::reflect     ? -framing.first_start
           : framing.pad_mode == PadMode::symmetric ? -framing.first_start - 1
                                                    : 0;
  }
  static int64_t overhang(const detail::FramingPlan& framing) {
    return std::max<int64_t>(
        framing.first_start + framing.count_bias - framing.hop + framing.win_length(), 0);
  }
};

}  // namespace

class Stream::State final : public detail::Prepared<AnalysisPlan, detail::AnalysisJob>,
                            public Timing,
                            public detail::Pump {
 public:
  State(const AnalysisOptions& options, const Device& opened, const StreamOptions& chunks)
      : Prepared(streamable_plan(options), opened),
        Timing(plan.framing),
        Pump(device.engine(), chunks, sample_type(chunks),
             {.kept = std::max<int64_t>(latency() - plan.framing.first_start, 0) + look_back}),
        extents_(streams()) {
    const bool is_complex = plan.spectrum == Spectrum::complex;
    rehearse({.pushed = latency(), .due = 1},
             is_complex ? detail::complex_type(type()) : detail::computed_type(type()),
             plan.values());
  }

  [[nodiscard]] Shape shape_of(int64_t rows, int64_t frames) const {
    return plan.layout == Layout::frames_last ? Shape{rows, plan.values(), frames}
                                              : Shape{rows, frames, plan.values()};
  }

  [[nodiscard]] View result(const View& out, int64_t rows) const {
    detail::require_result_type(plan.spectrum, type(), out.type);
    const int frame_axis = plan.layout == Layout::frames_last ? 2 : 1;
    return detail::swap_axes(arrays.output("out", out, shape_of(rows, out.shape[frame_axis]),
                                           detail::Contiguous::rows_or_columns),
                             1, frame_axis);
  }

 private:
  [[nodiscard]] int64_t ready(int64_t pushed) const override {
    if (pushed < latency()) {
      return 0;
    }
    return std::min((pushed - lag) / plan.framing.hop + 1, detail::computed_frames(plan, pushed));
  }
  [[nodiscard]] int64_t total(int64_t pushed) const override {
    return detail::result_frames(plan, pushed);
  }
  [[nodiscard]] int64_t first_needed(int64_t frame) const override {
    return frame == plan.fixed_frames ? detail::kMaxElements : start_of(frame) - look_back;
  }
  [[nodiscard]] int64_t start_of(int64_t frame) const {
    return plan.framing.first_start + frame * plan.framing.hop;
  }
  [[nodiscard]] int64_t local_start(const Progress& stream) const {
    return start_of(stream.given) - stream.origin;
  }
  [[nodiscard]] bool alike(const Progress& a, const Progress& b) const override {
    return local_start(a) == local_start(b);
  }

  void compute(const detail::Batch& batch) override {
    std::ranges::transform(batch.streams, extents_.begin(), [&](const Progress& stream) {
      const int64_t left = detail::computed_frames(plan, stream.pushed) - stream.given;
      return detail::ClipExtent{stream.held(), stream.held(), std::min(stream.due, left)};
    });
    const auto same = [](const detail::ClipExtent& a, const detail::ClipExtent& b) {
      return a.length == b.length && a.frames == b.frames;
    };
    const std::span extents = std::span(extents_).first(batch.streams.size());
    const bool in_step = std::ranges::adjacent_find(extents, std::not_fn(same)) == extents.end();
    run({.signal = detail::items_as_samples(batch.items),
         .out = batch.out,
         .extents = in_step ? extents.first(1) : extents,
         .first_start = local_start(batch.streams[0]),
         .how = batch.how});
  }

  std::vector<detail::ClipExtent> extents_;
};

Stream::Stream(const AnalysisOptions& options, const Device& device, const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, device, chunks)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

int64_t Stream::latency() const { return state_->latency(); }

int64_t Stream::frames(int64_t samples, int64_t stream) const {
  return state_->due(samples, stream);
}

int64_t Stream::tail_frames(int64_t stream) const { return state_->tail(stream); }

int64_t Stream::max_frames(int64_t samples) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  const AnalysisPlan& plan = state_->plan;
  const int64_t most =
      detail::ceil_div(samples + plan.framing.count_bias + latency(), plan.framing.hop);
  return plan.fixed_frames ? *plan.fixed_frames : most + (plan.zero_last_frame ? 1 : 0);
}

Shape Stream::output_shape(int64_t frames) const {
  const Shape shape = state_->shape_of(state_->streams(), frames);
  detail::require_countable("the result", shape);
  return shape;
}

const std::vector<std::string>& Stream::warnings() const { return state_->plan.warnings; }

int64_t Stream::push(const ConstView& chunk, const View& out, const Ragged& ragged,
                     const RunOptions& how) {
  detail::require_shape("chunk", chunk.shape, {1, state_->streams(), chunk.shape[2]});
  return state_->push({detail::samples_as_items(state_->chunk("chunk", chunk))},
                      state_->result(out, state_->streams()), ragged, how);
}

int64_t Stream::finish(const View& out, const Ending& ending, const RunOptions& how) {
  return state_->finish(state_->result(out, state_->rows_of(ending.stream).count), ending, {}, how);
}

void Stream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
