#include "hopsize/estimator.hpp"

#include "api/estimator_jobs.hpp"
#include "api/welch_results.hpp"

namespace hopsize {

struct Estimator::State : detail::Prepared {
  State(const EstimatorOptions& given, const Device& opened)
      : Prepared(detail::make_plan(given), opened), options(given) {
    if (options.estimate == Estimate::psd) {
      of_peaks.emplace(detail::make_plan(options, detail::WelchResult::peaks), device);
    }
  }

  /// As {rows, samples, 1}.
  [[nodiscard]] ConstView rows(const char* name, const ConstView& array) const {
    detail::require_sample_type(name, array.type, options.iq);
    const ConstView checked = arrays.input(name, array);
    detail::require_shape(name, array.shape, {1, array.shape[1], array.shape[2]});
    detail::require(array.shape[2] >= reach().span, name, " has ", array.shape[2],
                    " samples; it must have at least nperseg=", reach().span);
    return detail::samples_as_items(checked);
  }

  [[nodiscard]] ConstView clips(const ConstView& array) const {
    const ConstView all = rows("x", array);
    detail::require_whole_clips("x", all.shape[0], plan.input().count);
    return detail::rows_as_signals(all, plan.input().count);
  }

  void estimate(const detail::Job& job) const {
    if (element_count(job.out->shape) > 0) {
      (job.second_out && of_peaks ? of_peaks->run : run)(job);
    }
  }

  EstimatorOptions options;
  std::optional<Prepared> of_peaks;
};

Estimator::Estimator(const EstimatorOptions& options, const Device& device)
    : state_(std::make_shared<State>(options, device)) {}

std::vector<double> Estimator::frequencies() const {
  return detail::estimator_frequencies(state_->options);
}

void Estimator::run(const ConstView& signals, const View& out, const RunOptions& how) const {
  state_->estimate(with_psd(*state_, {.input = state_->clips(signals), .how = how}, out, "out"));
}

void Estimator::run_pair(const ConstView& x, const ConstView& y, const View& out,
                         const RunOptions& how) const {
  const int signals = state_->plan.input().count;
  detail::require(signals == 2, "y is given, but the estimate is of ", signals, " signals, not 2");
  const detail::Job job = {
      .input = state_->rows("x", x), .second = state_->rows("y", y), .how = how};
  detail::require_type("y", y.type, {x.type});
  detail::require_shape("y", y.shape, x.shape);
  state_->estimate(with_psd(*state_, job, out, "out"));
}

void Estimator::run_peaks(const ConstView& signals, const Peaks& peaks, const PeakOptions& options,
                          const RunOptions& how) const {
  detail::require(state_->of_peaks.has_value(), "estimate must be \"psd\" for peaks");
  state_->estimate(with_peaks(
      *state_, {.input = state_->clips(signals), .peak_options = options, .how = how}, peaks));
}

}  // namespace hopsize
