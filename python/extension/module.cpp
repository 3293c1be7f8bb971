// hopsize._core: the plans, run on arrays that the package has described by address.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hopsize/hopsize.hpp"
#include "options.hpp"
#include "plan/names.hpp"

namespace hopsize::python {
namespace {

namespace nb = nanobind;

void* pointer(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Up to three numbers, as the last axes of a Shape.
Shape last_axes(const nb::tuple& numbers, std::int64_t missing) {
  Shape shape = {missing, missing, missing};
  for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
    shape.at(shape.size() - numbers.size() + axis) = nb::cast<std::int64_t>(numbers[axis]);
  }
  return shape;
}

/// From (address, dtype, shape, strides or None if dense, on a GPU, owner).
View to_view(const nb::tuple& record) {
  View view = {.data = pointer(nb::cast<std::uintptr_t>(record[0])),
               .type = detail::from_name<DataType>(nb::cast<std::string_view>(record[1]), "dtype"),
               .shape = last_axes(nb::borrow<nb::tuple>(record[2]), 1),
               .memory = nb::cast<bool>(record[4]) ? Memory::device : Memory::host};
  if (!record[3].is_none()) {
    view.strides = last_axes(nb::borrow<nb::tuple>(record[3]), 0);
  }
  return view;
}

/// From (threads, stream).
RunOptions to_run_options(const nb::tuple& how) {
  return {.threads = nb::cast<int>(how[0]), .stream = pointer(nb::cast<std::uintptr_t>(how[1]))};
}

/// The arguments are converted before the lock is released.
template <class Plan, class Method, class... Arguments>
void run_unlocked(const Plan& plan, Method method, const Arguments&... arguments) {
  const nb::gil_scoped_release unlocked;
  (plan.*method)(arguments...);
}

/// Fresh memory otherwise costs a page fault for every 4 KiB, which outweighs the transform.
void advise_huge_pages([[maybe_unused]] std::uintptr_t address,
                       [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = std::uintptr_t{2} << 20U;
  const std::uintptr_t first = (address + kHugePage - 1) / kHugePage * kHugePage;
  const std::uintptr_t last = (address + bytes) / kHugePage * kHugePage;
  if (first < last) {
    madvise(pointer(first), last - first, MADV_HUGEPAGE);
  }
#endif
}

struct AnalysisBinding : Analysis {
  AnalysisBinding(const AnalysisOptions& options, const Device& device)
      : Analysis(options, device), is_complex(options.spectrum == Spectrum::complex) {}

  bool is_complex;
};

void bind_analysis(nb::module_& module) {
  module.def("presets", &presets);
  nb::class_<AnalysisBinding>(module, "Analysis")
      .def_static("of_preset",
                  [](const Device& device, const nb::dict& keywords, std::string_view name) {
                    return AnalysisBinding(analysis_options(preset(name), keywords), device);
                  })
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return AnalysisBinding(analysis_options({}, keywords), device);
                  })
      .def_static("of_bands",
                  [](const Device& device, const nb::dict& keywords) {
                    return AnalysisBinding(band_levels(band_options(keywords)), device);
                  })
      .def_ro("is_complex", &AnalysisBinding::is_complex)
      .def("warnings", &Analysis::warnings)
      .def("frames", &Analysis::frames)
      .def("clip_shape",
           [](const AnalysisBinding& plan, std::int64_t samples) {
             const Shape shape = plan.output_shape(1, samples);
             return nb::make_tuple(shape[1], shape[2]);
           })
      .def(
          "run",
          [](const AnalysisBinding& plan, const nb::tuple& signal, const nb::tuple& out,
             const std::vector<std::int64_t>& lengths, std::optional<std::int64_t> pad_to,
             const nb::tuple& how) {
            run_unlocked(plan, &Analysis::run, to_view(signal), to_view(out),
                         ClipLengths{lengths, pad_to}, to_run_options(how));
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

void bind_synthesis(nb::module_& module) {
  nb::class_<Synthesis>(module, "Synthesis")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return Synthesis(synthesis_options(keywords), device);
                  })
      .def("samples", &Synthesis::samples)
      .def("run",
           [](const Synthesis& plan, const nb::tuple& spectra, const nb::tuple& out,
              const nb::tuple& how) {
             run_unlocked(plan, &Synthesis::run, to_view(spectra), to_view(out),
                          to_run_options(how));
           })
      .def(
          "run_polar", [](const Synthesis& plan, const nb::tuple& magnitude, const nb::tuple& phase,
                          const nb::tuple& out, bool log_magnitude, const nb::tuple& how) {
            run_unlocked(plan, &Synthesis::run_polar, to_view(magnitude), to_view(phase),
                         to_view(out), log_magnitude ? MagnitudeScale::log : MagnitudeScale::linear,
                         to_run_options(how));
          });
}

void bind_real_fft(nb::module_& module) {
  nb::class_<RealFft>(module, "RealFft")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return RealFft(synthesis_options(keywords).n_fft, device);
                  })
      .def("forward",
           [](const RealFft& plan, const nb::tuple& signal, const nb::tuple& out,
              const nb::tuple& how) {
             run_unlocked(plan, &RealFft::forward, to_view(signal), to_view(out),
                          to_run_options(how));
           })
      .def("inverse", [](const RealFft& plan, const nb::tuple& spectra, const nb::tuple& out,
                         const nb::tuple& how) {
        run_unlocked(plan, &RealFft::inverse, to_view(spectra), to_view(out), to_run_options(how));
      });
}

struct WelchBinding : Welch {
  WelchBinding(const WelchOptions& options, const Device& device)
      : Welch(options, device), bins(frequencies().size()), bin_hertz(frequencies().at(1)) {}

  std::size_t bins;
  double bin_hertz;
};

void bind_welch(nb::module_& module) {
  nb::class_<WelchBinding>(module, "Welch")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return WelchBinding(welch_options(keywords), device);
                  })
      .def_ro("bins", &WelchBinding::bins)
      .def_ro("bin_hertz", &WelchBinding::bin_hertz)
      .def("run",
           [](const WelchBinding& plan, const nb::tuple& input, const nb::tuple& psd,
              const nb::tuple& how) {
             run_unlocked(plan, &Welch::run, to_view(input), to_view(psd), to_run_options(how));
           })
      .def("run_split",
           [](const WelchBinding& plan, const nb::tuple& real, const nb::tuple& imaginary,
              const nb::tuple& psd, const nb::tuple& how) {
             run_unlocked(plan, &Welch::run_split, to_view(real), to_view(imaginary), to_view(psd),
                          to_run_options(how));
           })
      .def("run_peaks",
           [](const WelchBinding& plan, const nb::tuple& input, const nb::tuple& frequencies,
              const nb::tuple& powers, const nb::dict& keywords, const nb::tuple& how) {
             run_unlocked(plan, &Welch::run_peaks, to_view(input),
                          Peaks{to_view(frequencies), to_view(powers)}, peak_options(keywords),
                          to_run_options(how));
           });
}

void bind_col2im(nb::module_& module) {
  nb::class_<Col2Im>(module, "Col2Im")
      .def_static("of_options",
                  [](const Device& device, const nb::dict& keywords) {
                    return Col2Im(col2im_options(keywords), device);
                  })
      .def("samples", &Col2Im::samples)
      .def("run", [](const Col2Im& plan, const nb::tuple& columns, const nb::tuple& out,
                     const nb::tuple& how) {
        run_unlocked(plan, &Col2Im::run, to_view(columns), to_view(out), to_run_options(how));
      });
}

void run_decibels(const Device& device, const nb::dict& keywords, const nb::tuple& values,
                  const nb::tuple& out, const nb::tuple& how) {
  const DecibelOptions options = decibel_options(keywords);
  const View source = to_view(values);
  const View target = to_view(out);
  const RunOptions run_options = to_run_options(how);
  const nb::gil_scoped_release unlocked;
  to_decibels(source, target, options, device, run_options);
}

std::vector<std::string> usable_devices() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : devices()) {
    if (device.usable) {
      names.push_back(device.name);
    }
  }
  return names;
}

}  // namespace
}  // namespace hopsize::python

NB_MODULE(_core, module) {
  namespace nb = nanobind;
  namespace hs = hopsize::python;
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;

  // Cached plans may outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  module.attr("version") = HOPSIZE_VERSION;
  nb::class_<hopsize::Device>(module, "Device").def(nb::init<std::string_view>());
  module.def("devices", &hs::usable_devices, Unlocked());
  module.def("advise_huge_pages", &hs::advise_huge_pages);
  module.def("to_decibels", &hs::run_decibels);
  hs::bind_analysis(module);
  hs::bind_synthesis(module);
  hs::bind_real_fft(module);
  hs::bind_welch(module);
  hs::bind_col2im(module);
}
