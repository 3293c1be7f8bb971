// The operations on whole clips.

#include "plans.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "api/gradient.hpp"
#include "calls.hpp"
#include "options.hpp"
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
      .def("run", [](const detail::Prepared& plan, const nb::tuple& frames, const nb::tuple& out,
                     const nb::tuple& how) {
        run_unlocked(&detail::Prepared::run_on_frames, plan, to_view(frames), to_view(out),
                     to_run_options(how));
      });
}

void bind_gradient(nb::module_& module) {
  using detail::Gradient;
  using detail::make_plan;
  nb::class_<Gradient>(module, "Gradient")
      .def_static("of_analysis",
                  [](const Device& device, const nb::dict& keywords) {
                    return new Gradient(make_plan(read_options<AnalysisOptions>(keywords)), device);
                  })
      .def_static("of_synthesis",
                  [](const Device& device, const nb::dict& keywords) {
                    return new Gradient(make_plan(read_options<SynthesisOptions>(keywords)),
                                        device);
                  })
      .def_static("of_col2im",
                  [](const Device& device, const nb::dict& keywords, int channels) {
                    return new Gradient(make_plan(read_options<Col2ImOptions>(keywords), channels),
                                        device);
                  })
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
          [](const Gradient& plan, const std::optional<nb::tuple>& input, const nb::tuple& gradient,
             const std::vector<nb::tuple>& rooms, const nb::tuple& out, const nb::tuple& how) {
            std::vector<View> scratch(rooms.size());
            std::ranges::transform(rooms, scratch.begin(), to_view);
            run_unlocked(&Gradient::run, plan,
                         input ? std::optional<ConstView>(to_view(*input)) : std::nullopt,
                         to_view(gradient), scratch, to_view(out), to_run_options(how));
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
}

void bind_analysis(nb::module_& module) {
  module.def("presets", &presets);
  nb::class_<BoundAnalysis>(module, "Analysis")
      .def_static("of_preset",
                  [](const Device& device, const nb::dict& keywords, std::string_view name) {
                    return BoundAnalysis(read_options(keywords, preset(name)), device);
                  })
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundAnalysis(read_options<AnalysisOptions>(keywords), device);
                  })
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
      .def("frames", &Analysis::frames)
      .def("clip_shape",
           [](const BoundAnalysis& plan, std::int64_t samples) {
             const Shape shape = plan.output_shape(1, samples);
             return nb::make_tuple(shape[1], shape[2]);
           })
      .def(
          "run",
          [](const BoundAnalysis& plan, const nb::tuple& signal, const nb::tuple& out,
             const std::vector<std::int64_t>& lengths, std::optional<std::int64_t> pad_to,
             const nb::tuple& how) {
            run_unlocked(&Analysis::run, plan, to_view(signal), to_view(out),
                         ClipLengths{lengths, pad_to}, to_run_options(how));
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

void bind_synthesis(nb::module_& module) {
  nb::class_<BoundSynthesis>(module, "Synthesis")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundSynthesis(read_options<SynthesisOptions>(keywords), device);
                  })
      .def("samples", &Synthesis::samples)
      .def("run",
           [](const BoundSynthesis& plan, const nb::tuple& spectra, const nb::tuple& out,
              const nb::tuple& how) {
             run_unlocked(&Synthesis::run, plan, to_view(spectra), to_view(out),
                          to_run_options(how));
           })
      .def("run_polar", [](const BoundSynthesis& plan, const nb::tuple& magnitude,
                           const nb::tuple& phase, const nb::tuple& out, bool log_magnitude,
                           const nb::tuple& how) {
        run_unlocked(&Synthesis::run_polar, plan, to_view(magnitude), to_view(phase), to_view(out),
                     log_magnitude ? MagnitudeScale::log : MagnitudeScale::linear,
                     to_run_options(how));
      });
}

void bind_real_fft(nb::module_& module) {
  nb::class_<RealFft>(module, "RealFft")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return RealFft(read_options<SynthesisOptions>(keywords).n_fft, device);
                  })
      .def("forward",
           [](const RealFft& plan, const nb::tuple& signal, const nb::tuple& out,
              const nb::tuple& how) {
             run_unlocked(&RealFft::forward, plan, to_view(signal), to_view(out),
                          to_run_options(how));
           })
      .def("inverse", [](const RealFft& plan, const nb::tuple& spectra, const nb::tuple& out,
                         const nb::tuple& how) {
        run_unlocked(&RealFft::inverse, plan, to_view(spectra), to_view(out), to_run_options(how));
      });
}

int fft_size(const WelchOptions& options) { return options.nfft.value_or(options.nperseg); }

void bind_welch(nb::module_& module) {
  nb::class_<BoundWelch>(module, "Welch")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundWelch(read_options<WelchOptions>(keywords), device);
                  })
      .def_prop_ro("bins", [](const BoundWelch& plan) { return fft_size(plan.options) / 2 + 1; })
      .def_prop_ro("bin_hertz",
                   [](const BoundWelch& plan) { return plan.options.fs / fft_size(plan.options); })
      .def("run",
           [](const BoundWelch& plan, const nb::tuple& input, const nb::tuple& psd,
              const nb::tuple& how) {
             run_unlocked(&Welch::run, plan, to_view(input), to_view(psd), to_run_options(how));
           })
      .def("run_split",
           [](const BoundWelch& plan, const nb::tuple& real, const nb::tuple& imaginary,
              const nb::tuple& psd, const nb::tuple& how) {
             run_unlocked(&Welch::run_split, plan, to_view(real), to_view(imaginary), to_view(psd),
                          to_run_options(how));
           })
      .def("run_peaks",
           [](const BoundWelch& plan, const nb::tuple& input, const nb::tuple& frequencies,
              const nb::tuple& powers, const nb::dict& keywords, const nb::tuple& how) {
             run_unlocked(&Welch::run_peaks, plan, to_view(input),
                          Peaks{to_view(frequencies), to_view(powers)},
                          read_options<PeakOptions>(keywords), to_run_options(how));
           });
}

void bind_col2im(nb::module_& module) {
  nb::class_<BoundCol2Im>(module, "Col2Im")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return BoundCol2Im(read_options<Col2ImOptions>(keywords), device);
                  })
      .def("samples", &Col2Im::samples)
      .def("run", [](const BoundCol2Im& plan, const nb::tuple& columns, const nb::tuple& out,
                     const nb::tuple& how) {
        run_unlocked(&Col2Im::run, plan, to_view(columns), to_view(out), to_run_options(how));
      });
}

void run_decibels(const Device& device, const nb::dict& keywords, const nb::tuple& values,
                  const nb::tuple& out, const nb::tuple& how) {
  run_unlocked(&to_decibels, to_view(values), to_view(out), read_options<DecibelOptions>(keywords),
               device, to_run_options(how));
}

}  // namespace

void bind_plans(nb::module_& module) {
  bind_analysis(module);
  bind_from_frames(module);
  bind_gradient(module);
  bind_synthesis(module);
  bind_real_fft(module);
  bind_welch(module);
  bind_col2im(module);
  module.def("to_decibels", &run_decibels);
}

}  // namespace hopsize::python
