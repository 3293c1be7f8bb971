// The operations on whole clips.

#include "plans.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "api/gradient.hpp"
#include "plan/option_limits.hpp"
#include "plan/plans.hpp"
#include "plan/recipes.hpp"

namespace hopsize::python {
namespace {

nb::bytes bytes_of(const std::vector<double>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(double));
}

/// Row-major [filters][bins].
nb::bytes filter_matrix(const BoundAnalysis& analysis) {
  const detail::Plan plan = detail::make_plan(analysis.options).from<stage::Filterbank>();
  const std::vector<Filter>& filters = plan.find<stage::Filterbank>()->filters;
  detail::require(std::ssize(filters) * plan.input().count <= detail::kMaxWeights,
                  "n_mels=", filters.size(), " times the ", plan.input().count,
                  " bins of n_fft must be at most ", detail::kMaxWeights,
                  " in a matrix of filters");
  std::vector<double> matrix(filters.size() * plan.input().count);
  auto row = matrix.begin();
  for (const Filter& filter : filters) {
    std::ranges::copy(filter.weights, row + filter.first_bin);
    row += plan.input().count;
  }
  return bytes_of(matrix);
}

/// The part of an analysis from its filterbank or its DCT on.
void bind_from_frames(nb::module_& module) {
  nb::class_<detail::Prepared>(module, "FromFrames")
      .def_static(
          "of_plan",
          [](const Device& device, const nb::dict& /*keywords*/, const BoundAnalysis& plan) {
            detail::Plan whole = detail::make_plan(plan.options);
            whole.layout = Layout::frames_last;
            return new detail::Prepared(whole.find<stage::Filterbank>() != nullptr
                                            ? whole.from<stage::Filterbank>()
                                            : whole.from<stage::Dct>(),
                                        device);
          })
      .def_prop_ro("values", [](const detail::Prepared& plan) { return plan.plan.output().count; })
      .def("run", &detail::Prepared::run_on_frames, WithoutLock());
}

template <class Options, class... Sizes>
detail::Gradient* gradient_of(const Device& device, const nb::dict& keywords, Sizes... sizes) {
  return new detail::Gradient(detail::make_plan(read_options<Options>(keywords), sizes...), device);
}

void bind_gradient(nb::module_& module) {
  using detail::Gradient;
  nb::class_<Gradient>(module, "Gradient")
      .def_static("of_analysis", &gradient_of<AnalysisOptions>)
      .def_static("of_resample", &gradient_of<ResampleOptions>)
      .def_static("of_synthesis", &gradient_of<SynthesisOptions>)
      .def_static("of_col2im", &gradient_of<Col2ImOptions, int>)
      .def("scratch",
           [](const Gradient& plan, std::int64_t items) {
             std::vector<std::tuple<bool, std::int64_t, std::int64_t>> rooms;
             for (const Gradient::Room& room : plan.scratch(items)) {
               rooms.emplace_back(room.is_complex, room.items, room.values);
             }
             return rooms;
           })
      .def(
          "run",
          [](const Gradient& plan, const std::optional<ConstView>& input, const ConstView& gradient,
             const std::vector<View>& scratch, const View& out,
             const RunOptions& how) { plan.run(input, gradient, scratch, out, how); },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), WithoutLock());
}

void bind_analysis(nb::module_& module) {
  module.def("presets", &presets);
  module.def("check_rates", &detail::check_rates);
  nb::class_<BoundAnalysis>(module, "Analysis")
      .def_static("of_preset",
                  [](const Device& device, const nb::dict& keywords, std::string_view name) {
                    return BoundAnalysis(read_options(keywords, preset(name)), device);
                  })
      .def_static("of_options", &BoundAnalysis::of_options)
      .def_static("of_mfcc",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundAnalysis(mfcc(read_options<detail::MfccOptions>(keywords)), device);
                  })
      .def_static("of_bands",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundAnalysis(band_levels(read_options<BandOptions>(keywords)), device);
                  })
      .def("unnormalized",
           [](const BoundAnalysis& plan) {
             return BoundAnalysis(unnormalized(plan.options), plan.device);
           })
      .def_prop_ro("needs_whole_clip",
                   [](const BoundAnalysis& plan) { return needs_whole_clip(plan.options); })
      .def_prop_ro(
          "is_complex",
          [](const BoundAnalysis& plan) { return plan.options.spectrum == Spectrum::complex; })
      .def_prop_ro(
          "frames_last",
          [](const BoundAnalysis& plan) { return plan.options.layout == Layout::frames_last; })
      .def_prop_ro("n_fft", [](const BoundAnalysis& plan) { return plan.options.framing.n_fft; })
      .def_prop_ro("sr", [](const BoundAnalysis& plan) { return plan.options.sr; })
      .def("filter_matrix", &filter_matrix)
      .def("dct_matrix",
           [](const BoundAnalysis& plan) {
             return bytes_of(
                 detail::make_plan(plan.options).from<stage::Dct>().find<stage::Dct>()->matrix);
           })
      .def("warnings", &Analysis::warnings)
      .def("frames", &Analysis::frames, nb::arg(), nb::arg().none())
      .def(
          "clip_shape",
          [](const BoundAnalysis& plan, std::int64_t samples, std::optional<std::int64_t> pad_to) {
            const Shape shape = plan.output_shape(1, samples, pad_to);
            return nb::make_tuple(shape[1], shape[2]);
          },
          nb::arg("samples"), nb::arg("pad_to") = nb::none())
      .def(
          "run",
          [](const BoundAnalysis& plan, const ConstView& signal, const View& out,
             const std::vector<std::int64_t>& lengths, std::optional<std::int64_t> pad_to,
             const RunOptions& how) {
            plan.run(signal, out, {lengths, pad_to}, how);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutLock());
}

RealFft real_fft_of(const Device& device, const nb::dict& keywords) {
  return RealFft(read_options<SynthesisOptions>(keywords).n_fft, device);
}

int fft_size(const WelchOptions& options) { return options.nfft.value_or(options.nperseg); }

}  // namespace

void bind_plans(nb::module_& module) {
  bind_analysis(module);
  bind_from_frames(module);
  bind_gradient(module);
  nb::class_<BoundResample>(module, "Resample")
      .def_static("of_options", &BoundResample::of_options)
      .def("samples", &Resample::samples)
      .def(
          "run",
          [](const BoundResample& plan, const ConstView& signal, const View& out,
             const std::vector<std::int64_t>& lengths,
             const RunOptions& how) { plan.run(signal, out, lengths, how); },
          WithoutLock());
  nb::class_<BoundSynthesis>(module, "Synthesis")
      .def_static("of_options", &BoundSynthesis::of_options)
      .def("samples", &Synthesis::samples)
      .def("run", &Synthesis::run, WithoutLock())
      .def("run_polar", &Synthesis::run_polar, WithoutLock());
  nb::class_<RealFft>(module, "RealFft")
      .def_static("of_options", &real_fft_of)
      .def("forward", &RealFft::forward, WithoutLock())
      .def("inverse", &RealFft::inverse, WithoutLock());
  nb::class_<BoundWelch>(module, "Welch")
      .def_static("of_options", &BoundWelch::of_options)
      .def_prop_ro("bins", [](const BoundWelch& plan) { return fft_size(plan.options) / 2 + 1; })
      .def_prop_ro("bin_hertz",
                   [](const BoundWelch& plan) { return plan.options.fs / fft_size(plan.options); })
      .def("run", &Welch::run, WithoutLock())
      .def("run_split", &Welch::run_split, WithoutLock())
      .def("run_peaks", &Welch::run_peaks, WithoutLock());
  nb::class_<BoundCol2Im>(module, "Col2Im")
      .def_static("of_options", &BoundCol2Im::of_options)
      .def("samples", &Col2Im::samples)
      .def("run", &Col2Im::run, WithoutLock());
  module.def("to_decibels", &to_decibels, WithoutLock());
}

}  // namespace hopsize::python
