#include <algorithm>
#include <cmath>
#include <numbers>

#include "hopsize/stream.hpp"
#include "plan/checks.hpp"
#include "plan/dct.hpp"
#include "plan/filterbanks.hpp"
#include "plan/framing.hpp"
#include "plan/music_plans.hpp"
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
  require_power(options.deltas.has_value(), "deltas");
  require_power(!options.mean.empty(), "mean");
  require_power(!options.scale.empty(), "scale");
  require(!options.standardize || (options.mean.empty() && options.scale.empty()),
          "standardize must not be combined with mean or scale");
  require(options.tuning == 0 || options.chroma || options.constant_q, "tuning=", options.tuning,
          " would have no effect: set n_chroma or n_bins too");
  require(!options.mel || options.filters.empty(), "mel and filters must not both be set");
  require(!options.standardize || !options.log || !options.log->top,
          "standardize and the logarithm's top must not both be set");
}

stage::Standardize make_standardize(const Standardization& standardize) {
  require(standardize.ddof == 0 || standardize.ddof == 1, "ddof=", standardize.ddof,
          " must be 0 or 1");
  require_not_negative("variance_epsilon", standardize.variance_epsilon);
  require_not_negative("deviation_epsilon", standardize.deviation_epsilon);
  require(!standardize.divides ||
              standardize.variance_epsilon + standardize.deviation_epsilon >= 1 / kMaxReal,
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

/// The most frames that this step can put side by side.
int most_stacked(std::span<const Stage> stages, const AnalysisOptions& options, const char* step) {
  constexpr int kMostFrames = 256;
  constexpr int kMostValues = 1 << 18;
  const int values = values_after(stages).count;
  require(values <= kMostValues, step, " needs frames of at most ", kMostValues, " values, not ",
          values);
  require(!options.fixed_frames && options.framing.last_frame != LastFrame::zero, step,
          " must not be combined with fixed_frames or last_frame=\"zero\"");
  return std::min(kMostFrames, kMostValues / values);
}

void add_stack(std::vector<Stage>& stages, const AnalysisOptions& options) {
  const stage::Stack stack = {options.stack->frames,
                              options.stack->stride.value_or(options.stack->frames)};
  const int most = most_stacked(stages, options, "stack");
  require_between("stack", stack.frames, 1, most);
  require_between("stack_stride", stack.stride, 1, most);
  if (!stack.reach().is_one_to_one()) {
    stages.emplace_back(stack);
  }
}

/// Each order is the one before it, convolved with the least-squares slope.
void add_deltas(std::vector<Stage>& stages, const AnalysisOptions& options) {
  const auto [order, window] = *options.deltas;
  require_between("deltas", order, 1, 3);
  require_between("delta_window", window, 1,
                  (most_stacked(stages, options, "deltas") - 1) / (2 * order));
  const int frames = 2 * order * window + 1;
  const double squares = window * (window + 1) * (2 * window + 1) / 3.0;
  std::vector<double> weights((order + 1) * frames);
  weights[frames / 2] = 1;
  for (int cell = 0; cell < order * frames; ++cell) {
    for (int lag = -window; lag <= window && weights[cell] != 0; ++lag) {
      weights[cell + frames + lag] += weights[cell] * lag / squares;
    }
  }
  stages.emplace_back(stage::Stack{frames, 1});
  stages.emplace_back(stage::Deltas{frames, std::move(weights)});
}

/// After the stages up to `frame_end` if the vectors fit those, and else last.
void add_affine(std::vector<Stage>& stages, const AnalysisOptions& options, std::size_t frame_end) {
  const int of_frame = values_after(std::span(stages).first(frame_end)).count;
  const int of_result = values_after(stages).count;
  const bool is_last = std::max(std::ssize(options.mean), std::ssize(options.scale)) == of_result;
  const auto checked = [&](const char* name, std::vector<double> numbers, double otherwise) {
    const int count = is_last ? of_result : of_frame;
    require(numbers.size() <= 1 || std::ssize(numbers) == count, name, " has ", numbers.size(),
            " values; mean and scale must have one, or one for each of a frame's ", of_frame,
            of_result == of_frame ? "" : message(" or of the result's ", of_result));
    for (const double number : numbers) {
      require_finite(name, number);
    }
    numbers.resize(count, numbers.empty() ? otherwise : numbers[0]);
    return numbers;
  };
  stage::Affine affine = {checked("mean", options.mean, 0), checked("scale", options.scale, 1)};
  stages.emplace(is_last ? stages.end() : stages.begin() + static_cast<std::ptrdiff_t>(frame_end),
                 std::move(affine));
}

/// Takes in a filterbank, and takes out a transform that nothing needs.
void add_descriptors(std::vector<Stage>& stages, const AnalysisOptions& options) {
  stage::Describe describe = make_describe(options);
  if (auto* filterbank = std::get_if<stage::Filterbank>(&stages.back())) {
    describe.filters = std::move(filterbank->filters);
    stages.pop_back();
  } else if (!describe.any_spectral()) {
    stages.pop_back();
    stages.back() = stage::Frame(std::get<stage::Transform>(stages.back()));
  }
  stages.emplace_back(std::move(describe));
}

void add_dither(std::vector<Stage>& stages, const Dither& dither, double input_scale) {
  require_not_negative("dither", dither.deviation);
  require(dither.seed >= 0, "seed=", dither.seed, " must not be negative");
  if (dither.deviation > 0) {
    require_finite("dither / input_scale", dither.deviation / input_scale);
    stages.emplace_back(
        stage::Dither{dither.deviation / input_scale / stage::Dither::kDeviation, dither.seed});
  }
}

}  // namespace

Plan make_plan(const AnalysisOptions& options) {
  require_positive("sr", options.sr);
  require_known(options.spectrum, "spectrum");
  require_positive("power", options.power);
  require_not_negative("power_epsilon", options.power_epsilon);
  require_not_negative("power_floor", options.power_floor);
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
  add_dither(stages, options.dither, options.framing.input_scale);
  if (options.constant_q) {
    stages.emplace_back(make_constant_q(options));
  } else if (options.spectrum == Spectrum::none) {
    stages.emplace_back(std::move(frame));
  } else {
    stages.emplace_back(stage::Transform{std::move(frame)});
  }
  if (options.spectrum == Spectrum::power) {
    stages.emplace_back(stage::Power{options.power, options.power_epsilon, options.power_floor});
  } else if (options.spectrum == Spectrum::phasor) {
    require(options.power_floor >= 1 / kMaxReal, "power_floor=", options.power_floor,
            " must be at least ", 1 / kMaxReal, " for spectrum=\"phasor\"");
    stages.emplace_back(stage::Phasor{std::sqrt(options.power_floor)});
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
  if (options.descriptors.any()) {
    add_descriptors(stages, options);
  }
  if (options.chroma) {
    add_chroma(stages, options);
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
  const std::size_t frame_end = stages.size();
  if (options.deltas) {
    add_deltas(stages, options);
  }
  if (options.stack) {
    add_stack(stages, options);
  }
  if (!options.mean.empty() || !options.scale.empty()) {
    add_affine(stages, options, frame_end);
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
    earlier.deltas.reset();
    earlier.stack.reset();
    earlier.mean = earlier.scale = {};
  }
  if (options.log && options.log->top) {
    earlier.log->top.reset();
    earlier.cepstrum.reset();
  }
  return earlier;
}

}  // namespace hopsize
