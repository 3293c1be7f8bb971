#include "hopsize/synthesis.hpp"

#include "api/prepared.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"

namespace hopsize {

struct Synthesis::State : detail::Prepared {
  using Prepared::Prepared;

  void require_frame_count(std::int64_t frames) const {
    detail::require_between("frames", frames, 0, detail::kMaxElements / reach().hop);
  }

  /// Checks one array of spectra against the plan and the result.
  [[nodiscard]] ConstView spectra(const char* name, const ConstView& array, const View& out) const {
    const ConstView checked = arrays.input(name, array);
    detail::require(array.shape[2] == plan.input().count, name, " has ", array.shape[2],
                    " bins; n_fft=", plan.find<stage::InverseTransform>()->n_fft, " needs ",
                    plan.input().count);
    require_frame_count(array.shape[1]);
    detail::require_shape("out", out.shape, {1, array.shape[0], out.shape[2]});
    detail::require_type("out", out.type, {detail::computed_type(array.type)});
    arrays.require_apart("out", out, name, checked);
    return checked;
  }

  [[nodiscard]] View samples(const View& out) const { return arrays.output("out", out, out.shape); }

  void synthesize(const detail::Job& job) const {
    detail::check(job.how);
    if (element_count(job.out->shape) > 0) {
      run(job);
    }
  }
};

Synthesis::Synthesis(const SynthesisOptions& options, const Device& device)
    : state_(std::make_shared<State>(detail::make_plan(options), device)) {}

std::int64_t Synthesis::samples(std::int64_t frames) const {
  state_->require_frame_count(frames);
  return state_->plan.results(frames);
}

void Synthesis::run(const ConstView& spectra, const View& out, const RunOptions& how) const {
  detail::require_type("spectra", spectra.type, detail::kComplexTypes);
  const View result = state_->samples(out);
  state_->synthesize({.input = state_->spectra("spectra", spectra, result),
                      .out = detail::samples_as_items(result),
                      .how = how});
}

void Synthesis::run_polar(const ConstView& magnitude, const ConstView& phase, const View& out,
                          MagnitudeScale scale, const RunOptions& how) const {
  detail::require_known(scale, "the magnitude scale");
  detail::require_type("magnitude", magnitude.type, detail::kFloatTypes);
  detail::require_type("phase", phase.type, {magnitude.type});
  detail::require_shape("phase", phase.shape, magnitude.shape);
  const View result = state_->samples(out);
  using detail::InputForm;
  state_->synthesize(
      {.input = state_->spectra("magnitude", magnitude, result),
       .form = scale == MagnitudeScale::log ? InputForm::log_polar : InputForm::polar,
       .second = state_->spectra("phase", phase, result),
       .out = detail::samples_as_items(result),
       .how = how});
}

}  // namespace hopsize
