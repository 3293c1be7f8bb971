#include "api/gradient.hpp"

#include <algorithm>

#include "engine/views.hpp"
#include "plan/checks.hpp"

namespace hopsize::detail {

Gradient::Gradient(const AnalysisOptions& options, const Device& device)
    : transform_({.framing = options.framing}, device) {
  const AnalysisPlan analysis = make_plan(options);
  values_ = analysis.values();
  adjoint_ =
      std::make_shared<Prepared<SynthesisPlan, SynthesisJob>>(make_adjoint(analysis), device);
}

void Gradient::run(const ConstView& signal, const ConstView& gradient, const View& spectra,
                   const View& out, std::int64_t first, const RunOptions& how) const {
  const SynthesisPlan& plan = adjoint_->plan;
  const bool is_linear = plan.gradient->sources.empty();
  const auto [clips, frames, bins] = transform_.output_shape(signal.shape[1], signal.shape[2]);
  check(how);
  require_between("first", first, -kMaxElements, kMaxElements);
  require_type("out", out.type, {computed_type(signal.type)});
  require_type("gradient", gradient.type, {is_linear ? complex_type(signal.type) : out.type});
  require_shape("gradient", gradient.shape, {clips, frames, values_});
  const ConstView given = adjoint_->arrays.input("gradient", gradient);
  const View result = adjoint_->arrays.output("out", out, {1, clips, out.shape[2]});
  if (element_count(result.shape) == 0) {
    return;
  }
  const std::int64_t position = plan.first_position + first;
  if (is_linear) {
    adjoint_->run({{.first = given, .second = {}}, result, position, how});
    return;
  }
  require_shape("spectra", spectra.shape,
                {std::max<std::int64_t>(spectra.shape[0], 1), frames, bins});
  for (std::int64_t clip = 0; clip < clips; clip += spectra.shape[0]) {
    const std::int64_t count = std::min(spectra.shape[0], clips - clip);
    const View own = part_of(spectra, {}, {count, frames, bins});
    transform_.run(part_of(signal, {0, clip, 0}, {1, count, signal.shape[2]}), own, {}, how);
    adjoint_->run(
        {{SpectraForm::gradient, own, part_of(given, {clip, 0, 0}, {count, frames, values_})},
         part_of(result, {0, clip, 0}, {1, count, out.shape[2]}),
         position,
         how});
  }
}

}  // namespace hopsize::detail
