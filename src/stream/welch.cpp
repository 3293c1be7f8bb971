// The engine sums segments in runs. Whole runs join its totals as they arrive; the last one, whole
// or not, is summed anew for each estimate.

#include <algorithm>
#include <array>

#include "api/estimator_jobs.hpp"
#include "api/welch_results.hpp"
#include "plan/checks.hpp"
#include "stream/pump.hpp"

namespace hopsize {
namespace {

using detail::Job;
using detail::Progress;
using detail::sample_type;
using std::int64_t;

Shape totals_shape(int64_t streams, int64_t words) {
  detail::require(streams * words <= detail::kMaxHistory, "streams=", streams, " that each keep ",
                  words, " sums must keep at most ", detail::kMaxHistory, " in all");
  return {streams, 1, words};
}

DataType chunk_type(const EstimatorOptions& options, const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(options.iq ? DataType::complex64 : DataType::float32);
  detail::require_sample_type("a chunk", type, options.iq);
  return type;
}

detail::Plan streamed_plan(const EstimatorOptions& options, const StreamOptions& chunks) {
  detail::Plan plan = detail::make_plan(options);
  detail::require(options.average == Average::mean,
                  "average=\"median\" needs all segments at once; a stream takes their mean");
  detail::require_whole_clips("a chunk", chunks.streams, plan.input().count);
  return plan;
}

/// To the pump, a result is a run, and each of a clip's signals is a stream.
class RunningMean : public detail::Prepared, private detail::MeanRuns, public detail::Pump {
 public:
  RunningMean(detail::Plan of_mean, std::optional<detail::Plan> of_peaks,
              std::vector<double> frequencies, const Device& opened, const StreamOptions& chunks,
              DataType samples)
      : Prepared(std::move(of_mean), opened),
        MeanRuns(device.engine().mean_runs(plan, samples)),
        Pump(device.engine(), chunks, samples, {.kept = frames * reach().hop + reach().span}),
        hertz(std::move(frequencies)),
        totals_(device, DataType::float32, totals_shape(streams() / plan.input().count, words)) {
    rehearse({.pushed = samples_of(frames), .due = 1}, DataType::float32, 0);
    if (!of_peaks) {
      return;
    }
    of_peaks_.emplace(std::move(*of_peaks), opened);
    if (!device.engine().is_gpu()) {
      // Makes the tables, which no later call may allocate.
      const std::vector<double> zeros(reach().span * plan.input().scalars());
      std::array<double, 2> peak = {};
      const View one = {peak.data(), detail::computed_type(type()), {1, 1, 1}};
      of_peaks_->run({.input = {zeros.data(), type(), {1, reach().span, 1}},
                      .out = one,
                      .second_out = detail::part_of(one, {0, 0, 1}, one.shape),
                      .how = kOnThisThread});
    }
  }

  void take(const ConstView& chunk, const RunOptions& how) {
    const View no_values = {.shape = {1, detail::kMaxElements, 0}};
    push({samples_in(chunk)}, no_values, {}, how);
  }

  [[nodiscard]] int64_t segments() const { return reach().own(progress(0).pushed); }

  /// It lacks only its results.
  [[nodiscard]] Job job_so_far(const PeakOptions& options, const RunOptions& how) const {
    const Progress& now = progress(0);
    detail::require(segments() > 0, "the stream has ", now.pushed,
                    " samples; an estimate needs at least nperseg=", reach().span);
    return {.input = as_clips(history().items(rows_of({}), now.held())),
            .origin = now.origin,
            .earlier = detail::Totals{totals_.view(), now.given * frames},
            .peak_options = options,
            .how = how};
  }

  void estimate(const Job& job) {
    detail::require(!job.second_out || of_peaks_, "estimate must be \"psd\" for peaks");
    if (job.out->shape[2] > 0) {
      const detail::Arena::Use use(arena());
      (job.second_out && of_peaks_ ? of_peaks_->run : run)(job);
    }
  }

  const std::vector<double> hertz;

 private:
  /// A rehearsal has one row, which then stands for every signal.
  [[nodiscard]] ConstView as_clips(ConstView rows) const {
    const int signals = plan.input().count;
    if (rows.shape[0] < signals) {
      rows.shape[0] = signals;
      rows.strides[0] = 0;
    }
    return detail::rows_as_signals(rows, signals);
  }

  [[nodiscard]] int64_t samples_of(int64_t segments) const {
    return reach().needs({0, segments}).end;
  }

  [[nodiscard]] int64_t ready(int64_t pushed) const override {
    return std::max<int64_t>(reach().own(pushed) - 1, 0) / frames;
  }

  [[nodiscard]] int64_t total(int64_t pushed) const override { return ready(pushed); }

  [[nodiscard]] int64_t first_needed(int64_t run_number) const override {
    return run_number * frames * reach().hop;
  }

  [[nodiscard]] bool alike(const Progress& /*a*/, const Progress& /*b*/) const override {
    return true;
  }

  void compute(const detail::Cohort& cohort) override {
    const Progress& now = cohort.streams[0];
    const int64_t end = samples_of((now.given + now.due) * frames);
    const detail::Extent extent = {end, end};
    const ConstView clips = as_clips(cohort.items);
    const View sums = detail::part_of(totals_.view(), {}, {clips.shape[0], 1, words});
    run({.input = clips,
         .extents = {&extent, 1},
         .origin = now.origin,
         .earlier = detail::Totals{sums, now.given * frames},
         .how = cohort.how});
  }

  std::optional<Prepared> of_peaks_;
  Buffer totals_;
};

}  // namespace

class WelchStream::State final : public RunningMean {
 public:
  State(const WelchOptions& options, const Device& opened, const StreamOptions& chunks,
        detail::Plan checked)
      : RunningMean(std::move(checked),
                    detail::make_plan(options, sample_type(chunks), detail::WelchResult::peaks),
                    detail::welch_frequencies(options), opened, chunks, sample_type(chunks)) {}
};

WelchStream::WelchStream(const WelchOptions& options, const Device& device,
                         const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, device, chunks,
                                     detail::make_plan(options, sample_type(chunks)))) {}
WelchStream::WelchStream(WelchStream&& other) noexcept = default;
WelchStream& WelchStream::operator=(WelchStream&& other) noexcept = default;
WelchStream::~WelchStream() = default;

int64_t WelchStream::latency() const { return state_->reach().span; }
int64_t WelchStream::segments() const { return state_->segments(); }
std::vector<double> WelchStream::frequencies() const { return state_->hertz; }

void WelchStream::push(const ConstView& chunk, const RunOptions& how) { state_->take(chunk, how); }

void WelchStream::psd(const View& out, const RunOptions& how) {
  state_->estimate(with_psd(*state_, state_->job_so_far({}, how), out));
}

void WelchStream::peaks(const Peaks& out, const PeakOptions& options, const RunOptions& how) {
  state_->estimate(with_peaks(*state_, state_->job_so_far(options, how), out));
}

void WelchStream::finish(const View& out, const RunOptions& how) {
  psd(out, how);
  reset();
}

void WelchStream::reset() { state_->reset({}); }

class EstimatorStream::State final : public RunningMean {
 public:
  State(const EstimatorOptions& options, const Device& opened, const StreamOptions& chunks,
        detail::Plan checked)
      : RunningMean(std::move(checked),
                    options.estimate == Estimate::psd
                        ? std::optional(detail::make_plan(options, detail::WelchResult::peaks))
                        : std::nullopt,
                    detail::estimator_frequencies(options), opened, chunks,
                    chunk_type(options, chunks)) {}
};

EstimatorStream::EstimatorStream(const EstimatorOptions& options, const Device& device,
                                 const StreamOptions& chunks)
    : state_(std::make_unique<State>(options, device, chunks, streamed_plan(options, chunks))) {}
EstimatorStream::EstimatorStream(EstimatorStream&& other) noexcept = default;
EstimatorStream& EstimatorStream::operator=(EstimatorStream&& other) noexcept = default;
EstimatorStream::~EstimatorStream() = default;

int64_t EstimatorStream::latency() const { return state_->reach().span; }
int64_t EstimatorStream::segments() const { return state_->segments(); }
std::vector<double> EstimatorStream::frequencies() const { return state_->hertz; }

void EstimatorStream::push(const ConstView& chunk, const RunOptions& how) {
  state_->take(chunk, how);
}

void EstimatorStream::estimate(const View& out, const RunOptions& how) {
  state_->estimate(with_psd(*state_, state_->job_so_far({}, how), out, "out"));
}

void EstimatorStream::peaks(const Peaks& out, const PeakOptions& options, const RunOptions& how) {
  state_->estimate(with_peaks(*state_, state_->job_so_far(options, how), out));
}

void EstimatorStream::reset() { state_->reset({}); }

}  // namespace hopsize
