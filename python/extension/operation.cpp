#include "operation.hpp"

#include <limits>
#include <stdexcept>

#include "plan/along_frames.hpp"
#include "plan/checks.hpp"
#include "plan/music_plans.hpp"
#include "plan/names.hpp"
#include "plan/recipes.hpp"

namespace hopsize::python {
namespace {

using detail::from_keywords;
using detail::KeywordValues;
using detail::make_plan;
using detail::Plan;

/// Moves those of these keywords that are there out of `keywords`.
KeywordValues take(KeywordValues& keywords, std::initializer_list<const char*> names) {
  KeywordValues taken;
  for (const char* name : names) {
    taken.insert(keywords.extract(name));
  }
  return taken;
}

template <class Array>
Array as_items(const Array& array, Operation::Form form, Layout layout = Layout::frames_first) {
  if (form == Operation::Form::frames) {
    return detail::swap_axes(array, 1, layout == Layout::frames_last ? 2 : 1);
  }
  return form == Operation::Form::item ? detail::rows_as_clips(array)
                                       : detail::samples_as_items(array);
}

Operation::Form form_of(const detail::Values& values) {
  const bool are_samples = values.count == 1 && std::string_view(values.name) == "samples";
  return are_samples ? Operation::Form::samples : Operation::Form::frames;
}

}  // namespace

Operation::Operation(std::string_view kind, KeywordValues keywords, Device device)
    : device_(std::move(device)) {
  if (constexpr std::string_view kPreset = "preset:"; kind.starts_with(kPreset)) {
    analyze(from_keywords(keywords, preset(kind.substr(kPreset.size()))));
  } else if (kind == "analysis") {
    analyze(from_keywords<AnalysisOptions>(keywords));
  } else if (kind == "mfcc") {
    analyze(mfcc(from_keywords<detail::MfccOptions>(keywords)));
  } else if (kind == "bands") {
    analyze(band_levels(from_keywords<BandOptions>(keywords)));
  } else if (kind == "of_frames") {
    const Plan whole = make_plan(from_keywords<AnalysisOptions>(keywords));
    run_stages(whole.find<stage::Filterbank>() != nullptr ? whole.from<stage::Filterbank>()
                                                          : whole.from<stage::Dct>());
  } else if (kind == "chroma_of_bins") {
    run_stages(detail::make_chroma_plan(from_keywords<AnalysisOptions>(keywords)));
  } else if (kind == "tuning" || kind == "tuning_of_spectra") {
    estimate_tuning(keywords, kind == "tuning" ? Form::samples : Form::frames);
  } else if (kind == "descriptors_of_bins") {
    run_stages(detail::describe_magnitudes(from_keywords<AnalysisOptions>(keywords)));
  } else if (kind == "delta") {
    run_stages(make_plan(from_keywords<detail::DeltaOptions>(keywords)));
  } else if (kind == "flux") {
    run_stages(make_plan(from_keywords<detail::FluxOptions>(keywords)));
  } else if (kind == "onset") {
    const auto flux =
        from_keywords<detail::FluxOptions>(take(keywords, {"lag", "max_size", "delay"}));
    const auto& mels = options_.emplace<AnalysisOptions>(from_keywords<AnalysisOptions>(keywords));
    run_stages(followed_by_flux(make_plan(mels), flux));
  } else if (kind == "pcen") {
    run_stages(make_plan(from_keywords<detail::PcenOptions>(keywords)));
  } else if (kind == "griffinlim") {
    find_phases(keywords);
  } else if (kind == "resample") {
    resample(keywords);
  } else if (kind == "istft" || kind == "log_polar") {
    synthesize(keywords, kind == "istft" ? MagnitudeScale::linear : MagnitudeScale::log);
  } else if (kind == "rfft" || kind == "irfft") {
    transform(keywords, kind == "irfft");
  } else if (kind == "welch" || kind == "peaks") {
    estimate(std::move(keywords), kind == "peaks");
  } else if (kind == "estimate" || kind == "estimate_peaks") {
    const auto peaks = from_keywords<PeakOptions>(take(keywords, {"mode", "interpolate"}));
    estimate_across(keywords, kind == "estimate" ? std::nullopt : std::optional(peaks));
  } else if (kind == "two_sided" || kind == "hilbert") {
    give_both_sides(keywords, kind == "hilbert");
  } else if (kind == "col2im") {
    add_columns(std::move(keywords));
  } else {
    detail::require(kind == "decibels", "there is no operation \"", kind, "\"");
    convert(keywords);
  }
}

Operation::Operation(const AnalysisOptions& options, Device device) : device_(std::move(device)) {
  analyze(options);
}

Operation::Operation(Plan plan, Device device) : device_(std::move(device)) {
  plan.layout = plan.output().count == 1 ? Layout::frames_last : Layout::frames_first;
  plan.fill = 0;
  run_stages(std::move(plan));
}

Operation::~Operation() {
  for (const auto& made : gradients_) {
    delete made.load();
  }
}

void Operation::analyze(const AnalysisOptions& options) {
  options_ = options;
  plan_ = std::make_shared<Plan>(make_plan(options));
  run_ = [analysis = Analysis(options, device_)](const Call& call) {
    analysis.run(call.inputs[0], call.results[0], call.clips, call.how);
  };
}

void Operation::run_stages(Plan plan) {
  const auto prepared = std::make_shared<detail::Prepared>(std::move(plan), device_);
  plan_ = {prepared, &prepared->plan};
  input_form = form_of(plan_->input());
  result_form = form_of(plan_->output());
  run_ = [this, prepared](const Call& call) {
    const View& out = call.results[0];
    prepared->run_on_items(as_items(call.inputs[0], input_form),
                           result_form == Form::samples ? detail::rows_as_clips(out) : out,
                           call.clips, call.how);
  };
}

void Operation::resample(const KeywordValues& keywords) {
  const auto& options = options_.emplace<ResampleOptions>(from_keywords<ResampleOptions>(keywords));
  plan_ = std::make_shared<Plan>(make_plan(options));
  result_form = Form::samples;
  run_ = [resampler = Resample(options, device_)](const Call& call) {
    resampler.run(call.inputs[0], call.results[0], call.clips.lengths, call.how);
  };
}

void Operation::synthesize(const KeywordValues& keywords, MagnitudeScale scale) {
  const auto& options =
      options_.emplace<SynthesisOptions>(from_keywords<SynthesisOptions>(keywords));
  plan_ = std::make_shared<Plan>(make_plan(options));
  input_form = Form::frames;
  result_form = Form::samples;
  const Synthesis synthesis(options, device_);
  results_ = [synthesis](std::int64_t frames) { return synthesis.samples(frames); };
  run_ = [synthesis, scale](const Call& call) {
    if (call.inputs.size() == 1) {
      synthesis.run(call.inputs[0], call.results[0], call.how);
    } else {
      synthesis.run_polar(call.inputs[0], call.inputs[1], call.results[0], scale, call.how);
    }
  };
}

/// A second input is the signal to start from.
void Operation::find_phases(const KeywordValues& keywords) {
  const auto options = from_keywords<GriffinLimOptions>(keywords);
  plan_ = std::make_shared<Plan>(make_plan(options.synthesis));
  input_form = Form::frames;
  result_form = Form::samples;
  const GriffinLim search(options, device_);
  results_ = [search](std::int64_t frames) { return search.samples(frames); };
  run_ = [search](const Call& call) {
    search.run(call.inputs[0], call.results[0],
               call.inputs.size() > 1 ? std::optional(call.inputs[1]) : std::nullopt,
               call.clips.seed.value_or(0), call.how);
  };
}

void Operation::transform(KeywordValues keywords, bool is_inverse) {
  const auto norm = detail::from_name<FftNorm>(
      std::get<std::string>(take(keywords, {"norm"}).at("norm")), "norm");
  const int size = from_keywords<SynthesisOptions>(keywords).n_fft;
  run_ = [fft = RealFft(size, device_, norm), is_inverse](const Call& call) {
    (fft.*(is_inverse ? &RealFft::inverse : &RealFft::forward))(call.inputs[0], call.results[0],
                                                                call.how);
  };
  plan_ = std::make_shared<Plan>(
      is_inverse ? make_plan(detail::plain_inverse(size, norm))
                 : make_plan(detail::plain_transform(size, DataType::float32, norm)));
  input_form = is_inverse ? Form::item : Form::samples;
  result_form = is_inverse ? Form::samples : Form::item;
}

void Operation::estimate(KeywordValues keywords, bool gives_peaks) {
  const auto peaks = from_keywords<PeakOptions>(take(keywords, {"mode", "interpolate"}));
  const auto& options = options_.emplace<WelchOptions>(from_keywords<WelchOptions>(keywords));
  plan_ = std::make_shared<Plan>(make_plan(options));
  result_form = Form::item;
  run_ = [welch = Welch(options, device_), peaks, gives_peaks](const Call& call) {
    if (gives_peaks) {
      welch.run_peaks(call.inputs[0], {call.results[0], call.results[1]}, peaks, call.how);
    } else if (call.inputs.size() == 1) {
      welch.run(call.inputs[0], call.results[0], call.how);
    } else {
      welch.run_split(call.inputs[0], call.inputs[1], call.results[0], call.how);
    }
  };
}

/// The result is one double on the host, which is NaN if there is no peak.
void Operation::estimate_tuning(const KeywordValues& keywords, Form form) {
  const auto options = from_keywords<TuningOptions>(keywords);
  plan_ = std::make_shared<Plan>(make_plan(options));
  input_form = form;
  run_ = [estimator = TuningEstimator(options, device_), form](const Call& call) {
    *static_cast<double*>(call.results[0].data) =
        (form == Form::samples ? estimator.run(call.inputs[0], call.how)
                               : estimator.run_spectra(call.inputs[0], call.how))
            .value_or(std::numeric_limits<double>::quiet_NaN());
  };
}

void Operation::add_columns(KeywordValues keywords) {
  const auto channels = std::get<std::int64_t>(take(keywords, {"channels"}).at("channels"));
  const auto& options = options_.emplace<Col2ImOptions>(from_keywords<Col2ImOptions>(keywords));
  detail::require_between("channels", channels, 1, detail::kMaxStep);
  plan_ = std::make_shared<Plan>(make_plan(options, static_cast<int>(channels)));
  input_form = Form::frames;
  const Col2Im layer(options, device_);
  results_ = [layer](std::int64_t steps) { return layer.samples(steps); };
  run_ = [layer](const Call& call) { layer.run(call.inputs[0], call.results[0], call.how); };
}

void Operation::convert(const KeywordValues& keywords) {
  const auto options = from_keywords<DecibelOptions>(keywords);
  plan_ = std::make_shared<Plan>(make_plan(options, DataType::float32));
  result_form = Form::samples;
  run_ = [this, options](const Call& call) {
    to_decibels(call.inputs[0], call.results[0], options, device_, call.how);
  };
}

std::int64_t Operation::results(std::int64_t items, std::optional<std::int64_t> pad_to) const {
  if (results_) {
    return results_(items);
  }
  detail::require_between("samples", items, 0, detail::kMaxElements);
  detail::require_between("pad_to", pad_to.value_or(0), 0, detail::kMaxElements);
  const std::int64_t count = plan_->results(items, pad_to);
  detail::require_countable("the result", {1, count, plan_->output().count});
  return count;
}

const detail::Gradient& Operation::gradient(bool is_ragged) const {
  std::atomic<const detail::Gradient*>& place = gradients_[is_ragged ? 1 : 0];
  const detail::Gradient* present = place;
  if (present != nullptr) {
    return *present;
  }
  auto fresh = std::make_unique<detail::Gradient>(plan_->part(0, plan_->stages().size()), device_,
                                                  is_ragged);
  return place.compare_exchange_strong(present, fresh.get()) ? *fresh.release() : *present;
}

void Operation::run_backward(const Call& call) const {
  gradient(!call.clips.lengths.empty() || call.clips.pad_to)
      .run(as_items(call.inputs[0], input_form),
           as_items(call.inputs[1], result_form, plan_->layout), call.results[1],
           as_items(call.results[0], input_form), call.clips, call.how);
}

}  // namespace hopsize::python
