// The engine sums segments in runs. Whole runs join its totals as they arrive; the last one, whole
// or not, is summed anew for each estimate.

#include <algorithm>

#include "api/prepared.hpp"
#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "stream/pump.hpp"

namespace hopsize {
namespace {

using detail::Progress;
using detail::WelchJob;
using std::int64_t;

DataType signal_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::float32);
  detail::require_type("a chunk", type, detail::kSampleTypes);
  return type;
}

Shape totals_shape(int64_t streams, int64_t words) {
  detail::require(streams * words <= detail::kMaxHistory, "streams=", streams, " that each keep ",
                  words, " sums must keep at most ", detail::kMaxHistory, " in all");
  return {1, streams, words};
}

}  // namespace

/// To the pump, a result is a run.
class WelchStream::State final : public detail::Prepared<detail::WelchPlan, WelchJob>,
                                 private detail::WelchRuns,
                                 public detail::Pump {
 public:
  State(const WelchOptions& options, const Device& opened, const StreamOptions& chunks)
      : Prepared(detail::make_plan(options, signal_type(chunks)), opened),
        WelchRuns(device.engine().welch_runs(plan, signal_type(chunks))),
        Pump(device.engine(), chunks, signal_type(chunks),
             {.kept = frames * plan.framing.hop + plan.framing.win_length()}),
        totals_(device, DataType::float32, totals_shape(streams(), words)) {
    rehearse({.pushed = samples_of(frames), .due = 1}, DataType::float32, 0);
  }

  [[nodiscard]] int64_t segments() const {
    return detail::count_frames(plan.framing, progress(0).pushed);
  }

  [[nodiscard]] View result(const char* name, const View& out, int64_t columns) const {
    detail::require_type(name, out.type, {detail::computed_type(type())});
    return arrays.output(name, out, {1, streams(), columns});
  }

  /// `job` has only its results.
  void estimate(WelchJob job, const RunOptions& how) {
    detail::check(how);
    const Progress& now = progress(0);
    detail::require(segments() > 0, "the stream has ", now.pushed,
                    " samples; an estimate needs at least nperseg=", plan.framing.win_length());
    job.signal = detail::items_as_samples(history().items(rows_of({}), now.held()));
    job.earlier = {totals_.view(), now.given * frames};
    job.frames = segments() - job.earlier->frames;
    job.how = how;
    if (job.psd || job.peaks->powers.shape[2] > 0) {
      const cpu::Arena::Use use(arena());
      run(job);
    }
  }

 private:
  [[nodiscard]] int64_t samples_of(int64_t segments) const {
    return (segments - 1) * plan.framing.hop + plan.framing.win_length();
  }
  [[nodiscard]] int64_t ready(int64_t pushed) const override {
    return std::max<int64_t>(detail::count_frames(plan.framing, pushed) - 1, 0) / frames;
  }
  [[nodiscard]] int64_t total(int64_t pushed) const override { return ready(pushed); }
  [[nodiscard]] int64_t first_needed(int64_t run_number) const override {
    return run_number * frames * plan.framing.hop;
  }
  [[nodiscard]] bool alike(const Progress& /*a*/, const Progress& /*b*/) const override {
    return true;
  }

  void compute(const detail::Batch& batch) override {
    WelchJob job;
    job.signal = detail::items_as_samples(batch.items);
    job.frames = batch.streams[0].due * frames;
    job.earlier = {detail::part_of(totals_.view(), {}, {1, std::ssize(batch.streams), words}),
                   batch.streams[0].given * frames};
    job.how = batch.how;
    run(job);
  }

  Buffer totals_;
};

WelchStream::WelchStream(const WelchOptions& options, const Device& device,
                         const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, device, chunks)) {}
WelchStream::WelchStream(WelchStream&& other) noexcept = default;
WelchStream& WelchStream::operator=(WelchStream&& other) noexcept = default;
WelchStream::~WelchStream() = default;

int64_t WelchStream::latency() const { return state_->plan.framing.win_length(); }
int64_t WelchStream::segments() const { return state_->segments(); }
std::vector<double> WelchStream::frequencies() const { return state_->plan.frequencies(); }

void WelchStream::push(const ConstView& chunk, const RunOptions& how) {
  detail::require_shape("chunk", chunk.shape, {1, state_->streams(), chunk.shape[2]});
  const View no_values = {.shape = {1, detail::kMaxElements, 0}};
  state_->push({detail::samples_as_items(state_->chunk("chunk", chunk))}, no_values, {}, how);
}

void WelchStream::psd(const View& out, const RunOptions& how) {
  WelchJob job;
  job.psd = state_->result("psd", out, state_->plan.framing.bins());
  state_->estimate(job, how);
}

void WelchStream::peaks(const Peaks& out, const PeakOptions& options, const RunOptions& how) {
  detail::check(options);
  const int64_t k = out.frequencies.shape[2];
  WelchJob job;
  job.peaks = {state_->result("frequencies", out.frequencies, k),
               state_->result("powers", out.powers, k)};
  state_->arrays.require_apart("powers", job.peaks->powers, "frequencies", job.peaks->frequencies);
  job.peak_options = options;
  state_->estimate(job, how);
}

void WelchStream::finish(const View& out, const RunOptions& how) {
  psd(out, how);
  reset();
}

void WelchStream::reset() { state_->reset({}); }

}  // namespace hopsize
