#include "hopsize/synthesis.hpp"

#include <algorithm>

#include "api/prepared.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"

namespace hopsize {

struct Synthesis::State : detail::Prepared<detail::SynthesisPlan, detail::SynthesisJob> {
  using Prepared::Prepared;

  void require_frame_count(std::int64_t frames) const {
    detail::require_between("frames", frames, 0, detail::kMaxElements / plan.hop);
  }

  /// Checks one array of spectra against the plan and the result.
  [[nodiscard]] ConstView spectra(const char* name, const ConstView& array, const View& out) const {
    const ConstView checked = arrays.input(name, array);
    detail::require(array.shape[2] == plan.bins(), name, " has ", array.shape[2],
                    " bins; n_fft=", plan.n_fft, " needs ", plan.bins());
    require_frame_count(array.shape[1]);
    detail::require_shape("out", out.shape, {1, array.shape[0], out.shape[2]});
    detail::require_type("out", out.type, {detail::computed_type(array.type)});
    arrays.require_apart("out", out, name, checked);
    return checked;
  }

  [[nodiscard]] View result(const View& out) const { return arrays.output("out", out, out.shape); }

  void synthesize(const detail::Spectra& spectra, const View& out, const RunOptions& how) const {
    detail::check(how);
    if (element_count(out.shape) > 0) {
      run({.spectra = spectra, .out = out, .first_position = plan.first_position, .how = how});
    }
  }
};

Synthesis::Synthesis(const SynthesisOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Synthesis::samples(std::int64_t frames) const {
  state_->require_frame_count(frames);
  const detail::SynthesisPlan& plan = state_->plan;
  return frames == 0 ? 0 : std::max<std::int64_t>(0, frames * plan.hop + plan.length_bias);
}

void Synthesis::run(const ConstView& spectra, const View& out, const RunOptions& how) const {
  detail::require_type("spectra", spectra.type, detail::kComplexTypes);
  const View result = state_->result(out);
  state_->synthesize({.first = state_->spectra("spectra", spectra, result), .second = {}}, result,
                     how);
}

void Synthesis::run_polar(const ConstView& magnitude, const ConstView& phase, const View& out,
                          MagnitudeScale scale, const RunOptions& how) const {
  detail::require_known(scale, "the magnitude scale");
  detail::require_type("magnitude", magnitude.type, detail::kFloatTypes);
  detail::require_type("phase", phase.type, {magnitude.type});
  detail::require_shape("phase", phase.shape, magnitude.shape);
  const View result = state_->result(out);
  using detail::SpectraForm;
  state_->synthesize(
      {.form = scale == MagnitudeScale::log ? SpectraForm::log_polar : SpectraForm::polar,
       .first = state_->spectra("magnitude", magnitude, result),
       .second = state_->spectra("phase", phase, result)},
      result, how);
}

}  // namespace hopsize
