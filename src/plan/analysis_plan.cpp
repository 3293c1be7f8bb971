#include <algorithm>
#include <numbers>

#include "hopsize/stream.hpp"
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
  require_power(options.stack.has_value(), "stack");
  require(!options.mel || options.filters.empty(), "mel and filters must not both be set");
  require(!options.standardize || !options.log || !options.log->top,
          "standardize and the logarithm's top must not both be set");
}

stage::Standardize make_standardize(const Standardization& standardize) {
  require(standardize.ddof == 0 || standardize.ddof == 1, "ddof=", standardize.ddof,
          " must be 0 or 1");
  require_not_negative("variance_epsilon", standardize.variance_epsilon);
  require_not_negative("deviation_epsilon", standardize.deviation_epsilon);
  require(standardize.variance_epsilon + standardize.deviation_epsilon >= 1 / kMaxReal,
          "variance_epsilon=", standardize.variance_epsilon,
          " or deviation_epsilon=", standardize.deviation_epsilon, " must be at least ",
          1 / kMaxReal, ", so that a constant row stays finite");
  return {standardize};
}

void add_logarithm(std::vector<Stage>& stages, const Logarithm& log) {
  require_known(log.base, "the logarithm's base");
  require_positive("the logarithm's multiplier", log.multiplier);
  require_not_negative("the logarithm's epsilon", log.epsilon);
  require_not_negative("the logarithm's floor", log.floor);
  require_finite("the logarithm's shift", log.shift);
  require_positive("the logarithm's divisor", log.divisor);
  const double log_of_two = std::numbers::ln2 / (log.base == LogBase::e ? 1 : std::numbers::ln10);
  require_positive("the logarithm's multiplier / divisor", log.multiplier / log.divisor);
  require_finite("the logarithm's shift / divisor", log.shift / log.divisor);
  stages.emplace_back(stage::Logarithm{.epsilon = log.epsilon,
                                       .floor = log.floor,
                                       .scale = log.multiplier * log_of_two / log.divisor,
                                       .offset = log.shift / log.divisor});
  if (log.top) {
    require_not_negative("the logarithm's top (top_db)", *log.top);
    require_finite("the logarithm's top / divisor", *log.top / log.divisor);
    stages.emplace_back(stage::Clamp{*log.top / log.divisor});
  }
}

stage::Dct make_cepstrum(const AnalysisOptions& options, int bands) {
  Cepstrum cepstrum = *options.cepstrum;
  const bool is_kaldi = options.mel && options.mel->scale == MelScale::kaldi;
  cepstrum.lifter_offset = cepstrum.lifter_offset.value_or(is_kaldi ? 0 : 1);
  return {cepstrum.n_mfcc, make_dct(cepstrum, bands)};
}

void add_stack(std::vector<Stage>& stages, const AnalysisOptions& options, int values) {
  constexpr int kMostFrames = 256;
  constexpr int kMostValues = 1 << 18;
  const stage::Stack stack = {options.stack->frames,
                              options.stack->stride.value_or(options.stack->frames)};
  require(values <= kMostValues, "stack needs frames of at most ", kMostValues, " values, not ",
          values);
  const int most = std::min(kMostFrames, kMostValues / values);
  require_between("stack", stack.frames, 1, most);
  require_between("stack_stride", stack.stride, 1, most);
  require(!options.fixed_frames && options.framing.last_frame != LastFrame::zero,
          "stack must not be combined with fixed_frames or last_frame=\"zero\"");
  if (!stack.reach().is_one_to_one()) {
    stages.emplace_back(stack);
  }
}

Values values_after(std::span<const Stage> stages) {
  Values values;
  for (const Stage& stage : stages) {
    values = facts_of(stage, values).values;
  }
  return values;
}

}  // namespace

Plan make_plan(const AnalysisOptions& options) {
  require_positive("sr", options.sr);
  require_known(options.spectrum, "spectrum");
  require_positive("power", options.power);
  require_not_negative("power_epsilon", options.power_epsilon);
  require_known(options.layout, "layout");
  check_combination(options);
  require_between("fixed_frames", options.fixed_frames.value_or(1), 1, kMaxFixedFrames);

  stage::Frame frame = make_frame(options.framing);
  frame.reach.fixed = options.fixed_frames;
  std::vector<Stage> stages;
  std::optional<std::string> warning;
  if (options.input_sr.value_or(options.sr) != options.sr) {
    stages.push_back(
        make_resampler({*options.input_sr, options.sr, options.res_type}, "input_sr", "sr"));
  }
  if (options.spectrum == Spectrum::none) {
    stages.emplace_back(std::move(frame));
  } else {
    stages.emplace_back(stage::Transform{std::move(frame)});
  }
  if (options.spectrum == Spectrum::power) {
    stages.emplace_back(stage::Power{options.power, options.power_epsilon});
  }
  if (options.mel) {
    std::vector<Filter> filters = make_mel_filters(*options.mel, options.sr, options.framing.n_fft);
    if (!options.mel->allow_empty) {
      warning = empty_mel_warning(filters, options.framing.n_fft);
    }
    stages.emplace_back(stage::Filterbank{std::move(filters), "mels"});
  } else if (!options.filters.empty()) {
    stages.emplace_back(
        stage::Filterbank{make_custom_filters(options.filters, values_after(stages).count)});
  }
  if (options.log) {
    add_logarithm(stages, *options.log);
  }
  if (options.cepstrum) {
    stages.emplace_back(make_cepstrum(options, values_after(stages).count));
  }
  if (options.standardize) {
    stages.emplace_back(make_standardize(*options.standardize));
  }
  if (options.stack) {
    add_stack(stages, options, values_after(stages).count);
  }

  const double fill =
      options.fixed_frames && options.log ? options.log->shift / options.log->divisor : 0;
  Plan plan({1, "samples"}, std::move(stages), {options.layout, fill});
  if (warning) {
    plan.warnings.push_back(*warning);
  }
  return plan;
}

AnalysisOptions plain_transform(int size, DataType signal) {
  return {.framing = {.n_fft = size,
                      .hop_length = size,
                      .window = {.shape = WindowShape::boxcar},
                      .input_scale = face_value(signal),
                      .padding = Padding::none}};
}

}  // namespace hopsize::detail

namespace hopsize {

bool needs_whole_clip(const AnalysisOptions& options) {
  return options.standardize || (options.log && options.log->top);
}

AnalysisOptions unnormalized(const AnalysisOptions& options) {
  AnalysisOptions earlier = options;
  if (needs_whole_clip(options)) {
    earlier.fixed_frames.reset();
    earlier.standardize.reset();
    earlier.stack.reset();
  }
  if (options.log && options.log->top) {
    earlier.log->top.reset();
    earlier.cepstrum.reset();
  }
  return earlier;
}

}  // namespace hopsize
