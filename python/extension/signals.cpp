// The operations on pairs of signals and on complex signals.

#include "hopsize/two_sided.hpp"
#include "operation.hpp"

namespace hopsize::python {

void Operation::estimate_across(const detail::KeywordValues& keywords,
                                std::optional<PeakOptions> peaks) {
  const auto& options =
      options_.emplace<EstimatorOptions>(detail::from_keywords<EstimatorOptions>(keywords));
  plan_ = std::make_shared<detail::Plan>(detail::make_plan(options));
  result_form = Form::item;
  run_ = [estimator = Estimator(options, device_), peaks](const Call& call) {
    if (peaks) {
      estimator.run_peaks(call.inputs[0], {call.results[0], call.results[1]}, *peaks, call.how);
    } else if (call.inputs.size() == 1) {
      estimator.run(call.inputs[0], call.results[0], call.how);
    } else {
      estimator.run_pair(call.inputs[0], call.inputs[1], call.results[0], call.how);
    }
  };
}

void Operation::give_both_sides(const detail::KeywordValues& keywords, bool is_analytic) {
  const auto framing = detail::from_keywords<Framing>(keywords);
  if (is_analytic) {
    plan_ = std::make_shared<detail::Plan>(detail::analytic_plan(framing.n_fft));
    result_form = Form::samples;
    run_ = [hilbert = Hilbert(framing.n_fft, device_)](const Call& call) {
      hilbert.run(call.inputs[0], call.results[0], call.how);
    };
    return;
  }
  options_ = AnalysisOptions{.framing = framing};
  plan_ = std::make_shared<detail::Plan>(detail::two_sided_plan(framing, true));
  run_ = [stft = TwoSidedStft(framing, device_)](const Call& call) {
    stft.run(call.inputs[0], call.results[0], call.how);
  };
}

}  // namespace hopsize::python
