// docs/onnxruntime.md defines these.

#include "onnx/operators.hpp"

#include <algorithm>
#include <memory>

#include "capi/handles.hpp"
#include "capi/options.hpp"
#include "plan/checks.hpp"
#include "plan/keyword_table.hpp"
#include "plan/plans.hpp"

namespace hopsize::onnx {
namespace {

using detail::from_keywords;
using detail::KeywordValues;
using std::int64_t;

/// Takes out an option that is the operator's, and not the plan's.
template <class T>
T take(KeywordValues& options, const char* name, T value = {}) {
  detail::KeywordTable(options).row(name, value, "");
  options.erase(name);
  return value;
}

std::shared_ptr<const hopsize_analysis> analysis_of(KeywordValues& options) {
  std::optional<std::string> preset;
  if (const auto given = options.extract("preset")) {
    const auto* name = std::get_if<std::string>(&given.mapped());
    detail::require(name != nullptr, "preset must be a name");
    preset = *name;
  }
  const hopsize_options keywords = {options};
  hopsize_analysis* plan = nullptr;
  if (hopsize_analysis_create(preset ? preset->c_str() : nullptr, &keywords, nullptr, &plan) !=
      HOPSIZE_OK) {
    throw std::invalid_argument(hopsize_last_error());
  }
  return {plan, hopsize_analysis_destroy};
}

void analyze(const Call& call, const hopsize_analysis& analysis, const Clips& signal,
             const ClipLengths& clips) {
  const Shape shape = analysis.plan.output_shape(1, signal.view.shape[2], clips.pad_to);
  const bool is_complex = analysis.options.spectrum == Spectrum::complex;
  analysis.plan.run(signal.view, call.result(signal, {shape[1], shape[2]}, is_complex), clips,
                    call.how());
}

std::optional<int64_t> take_pad_to(KeywordValues& options) {
  const std::optional<int64_t> pad_to = take<std::optional<int>>(options, "pad_to");
  detail::require_between("pad_to", pad_to.value_or(0), 0, detail::kMaxElements);
  return pad_to;
}

Kernel features(KeywordValues& options) {
  const auto pad_to = take_pad_to(options);
  return [pad_to, analysis = analysis_of(options)](const Call& call) {
    const Clips signal = call.clips(0, 1, false, "[..., samples]");
    analyze(call, *analysis, signal, {call.integers(1, "lengths", signal.view.shape[1]), pad_to});
  };
}

Kernel frame_counts(KeywordValues& options) {
  const auto pad_to = take_pad_to(options);
  const auto plan =
      std::make_shared<detail::Plan>(detail::make_plan(analysis_of(options)->options));
  return [=](const Call& call) {
    auto* counts = static_cast<int64_t*>(call.output(call.shape(0)));
    for (const int64_t length : call.values<int64_t>(0)) {
      detail::require_between("a length", length, 0, detail::kMaxElements);
      *counts++ = plan->own_results(length, pad_to);
    }
  };
}

/// With the shapes of ONNX's own, so that it can take that one's place.
Kernel stft(KeywordValues& options) {
  const auto analysis = analysis_of(options);
  detail::require(analysis->options.spectrum == Spectrum::complex, "spectrum must be complex");
  return [analysis](const Call& call) {
    constexpr const char* kForm = "[batch, samples] or [batch, samples, 1]";
    const Axes shape = call.shape(0);
    detail::require(shape.size() == 2 || (shape.size() == 3 && shape[2] == 1),
                    "the signal must be real: ", kForm);
    const ConstView all = call.clips(0, 1, false, kForm).view;
    analyze(call, *analysis, {{shape[0]}, {all.data, all.type, {1, shape[0], shape[1]}}}, {});
  };
}

Kernel resample(KeywordValues& options) {
  return [plan = Resample(from_keywords<ResampleOptions>(options))](const Call& call) {
    const Clips signal = call.clips(0, 1, false, "[..., samples]");
    const auto lengths = call.integers(1, "lengths", signal.view.shape[1]);
    const View out = call.result(signal, {plan.samples(signal.view.shape[2])});
    plan.run(signal.view, out, lengths, call.how());
  };
}

/// As {clips, frames, bins}.
Clips spectra_of(const Call& call, std::size_t input, bool is_complex, Layout layout) {
  Clips spectra = call.clips(input, 2, is_complex,
                             is_complex ? "[..., frames, bins, 2]" : "[..., frames, bins]");
  if (layout == Layout::frames_last) {
    std::swap(spectra.view.shape[1], spectra.view.shape[2]);
    std::swap(spectra.view.strides[1], spectra.view.strides[2]);
  }
  return spectra;
}

View signal_for(const Call& call, std::size_t input, const Synthesis& plan, const Clips& spectra) {
  const auto length = call.integers(input, "length", 1);
  const int64_t samples = length.empty() ? plan.samples(spectra.view.shape[1]) : length[0];
  detail::require_between("length", samples, 0, detail::kMaxElements);
  return call.result(spectra, {samples});
}

Kernel istft(KeywordValues& options) {
  const auto layout = take<Layout>(options, "layout");
  return [layout, plan = Synthesis(from_keywords<SynthesisOptions>(options))](const Call& call) {
    const Clips spectra = spectra_of(call, 0, true, layout);
    plan.run(spectra.view, signal_for(call, 1, plan, spectra), call.how());
  };
}

Kernel istft_polar(KeywordValues& options) {
  const auto layout = take<Layout>(options, "layout");
  const auto scale =
      take<bool>(options, "log_magnitude") ? MagnitudeScale::log : MagnitudeScale::linear;
  return [=, plan = Synthesis(from_keywords<SynthesisOptions>(options))](const Call& call) {
    detail::require(call.shape(0) == call.shape(1), "phase must have the shape of magnitude");
    const Clips magnitude = spectra_of(call, 0, false, layout);
    plan.run_polar(magnitude.view, spectra_of(call, 1, false, layout).view,
                   signal_for(call, 2, plan, magnitude), scale, call.how());
  };
}

Kernel col2im(KeywordValues& options) {
  const auto layer = from_keywords<Col2ImOptions>(options);
  return [taps = layer.kernel_size, plan = Col2Im(layer)](const Call& call) {
    const Clips columns = call.clips(0, 2, false, "[..., steps, channels * kernel_size]");
    const auto [clips, steps, width] = columns.view.shape;
    plan.run(columns.view, call.result(columns, {width / taps, plan.samples(steps)}), call.how());
  };
}

Kernel decibels(KeywordValues& options) {
  return [scale = from_keywords<DecibelOptions>(options)](const Call& call) {
    const Clips rows = call.clips(0, 1, false, "[..., values]");
    to_decibels(rows.view, call.result(rows, {rows.view.shape[2]}), scale, {}, call.how());
  };
}

}  // namespace

const std::vector<Operator>& operators() {
  static const std::vector<Operator> all = {
      {"Features", features, Types::floats_or_pcm, 1, true, {"window", "filters"}},
      {"FrameCounts", frame_counts, Types::integers},
      {"Resample", resample, Types::floats_or_pcm, 1, true},
      {"STFT", stft},
      {"ISTFT", istft, Types::floats, 1, true, {"window"}},
      {"ISTFTPolar", istft_polar, Types::floats, 2, true, {"window"}},
      {"Col2Im", col2im},
      {"Decibels", decibels}};
  return all;
}

}  // namespace hopsize::onnx
