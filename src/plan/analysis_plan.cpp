#include <numbers>

#include "plan/checks.hpp"
#include "plan/dct.hpp"
#include "plan/filterbanks.hpp"
#include "plan/framing.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

void check_combination(const AnalysisOptions& options) {
  const auto require_power = [&](bool is_set, const char* step) {
    require(!is_set || options.spectrum == Spectrum::power, "spectrum=\"",
            name_of(options.spectrum), "\" must be \"power\" for the step \"", step, "\"");
  };
  require_power(options.mel.has_value(), "mel");
  require_power(!options.filters.empty(), "filters");
  require_power(options.log.has_value(), "log");
  require_power(options.cepstrum.has_value(), "cepstrum");
  require_power(options.standardize.has_value(), "standardize");
  require(!options.mel || options.filters.empty(), "mel and filters must not both be set");
  require(!options.standardize || !options.log || !options.log->top,
          "standardize and the logarithm's top must not both be set");
}

void check(const Standardization& standardize) {
  require(standardize.ddof == 0 || standardize.ddof == 1, "ddof=", standardize.ddof,
          " must be 0 or 1");
  require_not_negative("variance_epsilon", standardize.variance_epsilon);
  require_not_negative("deviation_epsilon", standardize.deviation_epsilon);
  require(standardize.variance_epsilon + standardize.deviation_epsilon >= 1 / kMaxReal,
          "variance_epsilon=", standardize.variance_epsilon,
          " or deviation_epsilon=", standardize.deviation_epsilon, " must be at least ",
          1 / kMaxReal, ", so that a constant row stays finite");
}

LogPlan make_log(const Logarithm& log) {
  require_known(log.base, "the logarithm's base");
  require_positive("the logarithm's multiplier", log.multiplier);
  require_not_negative("the logarithm's epsilon", log.epsilon);
  require_not_negative("the logarithm's floor", log.floor);
  require_finite("the logarithm's shift", log.shift);
  require_positive("the logarithm's divisor", log.divisor);
  const double log_of_two = std::numbers::ln2 / (log.base == LogBase::e ? 1 : std::numbers::ln10);
  LogPlan plan = {.epsilon = log.epsilon,
                  .floor = log.floor,
                  .scale = log.multiplier * log_of_two / log.divisor,
                  .offset = log.shift / log.divisor,
                  .range = std::nullopt};
  require_positive("the logarithm's multiplier / divisor", log.multiplier / log.divisor);
  require_finite("the logarithm's shift / divisor", plan.offset);
  if (log.top) {
    require_not_negative("the logarithm's top (top_db)", *log.top);
    plan.range = *log.top / log.divisor;
    require_finite("the logarithm's top / divisor", *plan.range);
  }
  return plan;
}

void add_filters(AnalysisPlan& plan, const AnalysisOptions& options) {
  if (!options.mel) {
    plan.filters = make_custom_filters(options.filters, plan.framing.bins());
    return;
  }
  plan.filters = make_mel_filters(*options.mel, options.sr, plan.framing.n_fft);
  const auto warning = empty_mel_warning(plan.filters, plan.framing.n_fft);
  if (warning && !options.mel->allow_empty) {
    plan.warnings.push_back(*warning);
  }
}

}  // namespace

AnalysisPlan make_plan(const AnalysisOptions& options) {
  require_positive("sr", options.sr);
  require_known(options.spectrum, "spectrum");
  require_positive("power", options.power);
  require_not_negative("power_epsilon", options.power_epsilon);
  require_known(options.layout, "layout");
  check_combination(options);
  if (options.standardize) {
    check(*options.standardize);
  }
  if (options.fixed_frames) {
    require_between("fixed_frames", *options.fixed_frames, 1, kMaxFixedFrames);
  }

  AnalysisPlan plan;
  plan.framing = make_framing(options.framing);
  plan.spectrum = options.spectrum;
  plan.power = options.power;
  plan.power_epsilon = options.power_epsilon;
  if (options.log) {
    plan.log = make_log(*options.log);
  }
  add_filters(plan, options);
  if (options.cepstrum) {
    Cepstrum cepstrum = *options.cepstrum;
    const bool is_kaldi = options.mel && options.mel->scale == MelScale::kaldi;
    cepstrum.lifter_offset = cepstrum.lifter_offset.value_or(is_kaldi ? 0 : 1);
    plan.dct = make_dct(cepstrum, plan.bands());
  }
  plan.standardize = options.standardize;
  plan.fill = options.fixed_frames && plan.log ? plan.log->offset : 0;
  plan.zero_last_frame = options.framing.last_frame == LastFrame::zero;
  plan.fixed_frames = options.fixed_frames;
  plan.layout = options.layout;
  return plan;
}

}  // namespace hopsize::detail
