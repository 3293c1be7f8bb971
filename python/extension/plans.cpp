// What the package asks of an operation.

#include <nanobind/stl/string.h>

#include "casters.hpp"
#include "operation.hpp"
#include "plan/checks.hpp"

namespace hopsize::python {
namespace {

using detail::Plan;
using std::int64_t;

nb::bytes bytes_of(const std::vector<double>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(double));
}

/// Row-major [filters][bins].
nb::bytes filter_matrix(const Operation& analysis) {
  const Plan plan = analysis.plan().from<stage::Filterbank>();
  return bytes_of(plan.find<stage::Filterbank>()->matrix(plan.input().count));
}

/// The name and the numbers of a stage that is not linear, or "linear".
nb::tuple describe(const detail::Stage& stage) {
  if (const auto* power = std::get_if<stage::Power>(&stage)) {
    return nb::make_tuple("power", power->exponent, power->epsilon, power->floor);
  }
  if (const auto* phasor = std::get_if<stage::Phasor>(&stage)) {
    return nb::make_tuple("phasor", phasor->floor);
  }
  if (const auto* log = std::get_if<stage::Logarithm>(&stage)) {
    return nb::make_tuple("logarithm", log->epsilon, log->floor, log->scale, log->offset);
  }
  if (const auto* clamp = std::get_if<stage::Clamp>(&stage)) {
    return nb::make_tuple("clamp", clamp->range, clamp->is_relative);
  }
  if (const auto* moments = std::get_if<stage::Standardize>(&stage)) {
    return nb::make_tuple("standardize", moments->divides, moments->ddof, moments->variance_epsilon,
                          moments->deviation_epsilon);
  }
  return nb::make_tuple(std::holds_alternative<stage::Magnitude>(stage) ? "magnitude" : "linear");
}

/// Some of its stages; without `offsets`, less what they add to any input.
Operation* part(const Operation& whole, std::size_t begin, std::size_t end, bool offsets) {
  std::vector<detail::Stage> stages;
  for (const detail::Stage& stage : whole.plan().stages().subspan(begin, end - begin)) {
    if (const auto* affine = std::get_if<stage::Affine>(&stage); affine != nullptr && !offsets) {
      stages.emplace_back(affine->linear());
    } else if (offsets || !std::holds_alternative<stage::Dither>(stage)) {
      stages.push_back(stage);
    }
  }
  return new Operation(Plan(whole.plan().input_of(begin), std::move(stages)), whole.device());
}

/// For each pass: the numbers of its Reach, and of the extension before it.
nb::list counting(const Operation& operation) {
  const Plan& plan = operation.plan();
  nb::list passes;
  for (const detail::Pass& pass : plan.passes()) {
    const detail::Reach& reach = pass.reach;
    const bool frames = &pass == &plan.passes()[plan.framing_pass()];
    const auto [added, least, multiple] = plan.extension();
    passes.append(
        nb::make_tuple(frames ? nb::object(nb::make_tuple(added, least, multiple)) : nb::none(),
                       reach.spreads() ? reach.hop : reach.per, reach.bias + reach.fill_bias,
                       reach.spreads() ? 1 : reach.hop, reach.fixed));
  }
  return passes;
}

template <void (Operation::*run)(const Call&) const>
void run_with(const Operation& operation, const std::vector<ConstView>& inputs,
              const std::vector<View>& results, const std::vector<int64_t>& lengths,
              std::optional<int64_t> pad_to, std::optional<int> seed, const RunOptions& how) {
  (operation.*run)({inputs, results, {lengths, pad_to, seed}, how});
}

}  // namespace

void bind_plans(nb::module_& module) {
  const auto required = nb::arg();
  const auto optional = nb::arg().none();
  const auto axes = [](Operation::Form form) { return form == Operation::Form::frames ? 2 : 1; };
  module.def("presets", &presets);
  module.def("check_rates", &detail::check_rates);
  nb::class_<Operation>(module, "Operation")
      .def("__init__",
           [](Operation* self, std::string_view kind, const nb::dict& keywords,
              const Device& device) {
             new (self) Operation(kind, keyword_values(keywords), device);
           })
      .def("run", &run_with<&Operation::run>, required, required, required, optional, optional,
           required, WithoutLock())
      .def("run_backward", &run_with<&Operation::run_backward>, required, required, required,
           optional, optional, required, WithoutLock())
      .def(
          "scratch",
          [](const Operation& self, int64_t items, bool is_ragged, std::optional<int64_t> pad_to) {
            return self.gradient(is_ragged || pad_to).scratch(items, pad_to);
          },
          required, required, optional)
      .def("results", &Operation::results, nb::arg("items"), nb::arg("pad_to") = nb::none())
      .def(
          "own_results",
          [](const Operation& self, int64_t items, std::optional<int64_t> pad_to) {
            return self.plan().own_results(items, pad_to);
          },
          required, optional)
      .def(
          "computed_results",
          [](const Operation& self, int64_t items, std::optional<int64_t> pad_to) {
            const Plan& plan = self.plan();
            const int passes = static_cast<int>(plan.passes().size());
            return plan.extent_into(passes, plan.extent_of(items, pad_to), pad_to).length;
          },
          required, optional)
      .def("counting", &counting)
      .def("part", &part)
      .def("stages",
           [](const Operation& self) {
             nb::list stages;
             for (const detail::Stage& stage : self.plan().stages()) {
               stages.append(describe(stage));
             }
             return stages;
           })
      .def("warnings", [](const Operation& self) { return self.plan().warnings; })
      .def("unnormalized",
           [](const Operation& self) {
             return new Operation(unnormalized(self.options<AnalysisOptions>()), self.device());
           })
      .def("filter_matrix", &filter_matrix)
      .def("dct_matrix",
           [](const Operation& self) {
             return bytes_of(self.plan().from<stage::Dct>().find<stage::Dct>()->matrix);
           })
      .def_prop_ro("input_axes", [=](const Operation& self) { return axes(self.input_form); })
      .def_prop_ro("result_axes", [=](const Operation& self) { return axes(self.result_form); })
      .def_prop_ro("values", [](const Operation& self) { return self.plan().output().count; })
      .def_prop_ro("fill", [](const Operation& self) { return self.plan().fill; })
      .def_prop_ro("takes_complex",
                   [](const Operation& self) { return self.plan().input().is_complex; })
      .def_prop_ro("is_complex",
                   [](const Operation& self) { return self.plan().output().is_complex; })
      .def_prop_ro("frames_last",
                   [](const Operation& self) { return self.plan().layout == Layout::frames_last; })
      .def_prop_ro("needs_whole_clip",
                   [](const Operation& self) { return self.plan().statistic_pass().has_value(); })
      .def_prop_ro(
          "n_fft",
          [](const Operation& self) { return self.options<AnalysisOptions>().framing.n_fft; })
      .def_prop_ro("sr", [](const Operation& self) { return self.options<AnalysisOptions>().sr; })
      .def_prop_ro(
          "dithers",
          [](const Operation& self) { return self.plan().find<stage::Dither>() != nullptr; })
      .def_prop_ro("bin_hertz", [](const Operation& self) {
        const auto& options = self.options<WelchOptions>();
        return options.fs / options.nfft.value_or(options.nperseg);
      });
}

}  // namespace hopsize::python
