#include "hopsize/welch.hpp"

#include "api/prepared.hpp"
#include "plan/checks.hpp"
#include "plan/framing.hpp"

namespace hopsize {

struct Welch::State : detail::Prepared<detail::WelchPlan, detail::WelchJob> {
  State(const WelchOptions& options, const Device& opened)
      : Prepared(detail::make_plan(options), opened),
        of_integers(detail::make_plan(options, DataType::int16), opened) {}

  Prepared of_integers;

  [[nodiscard]] ConstView spectra(const char* name, const ConstView& array) const {
    detail::require(array.shape[2] == plan.framing.bins(), name, " has ", array.shape[2],
                    " bins; nfft=", plan.framing.n_fft, " needs ", plan.framing.bins());
    detail::require(array.shape[1] != 0, name, " has no frames; a mean needs at least one");
    return arrays.input(name, array);
  }

  /// A job that lacks only its results.
  [[nodiscard]] detail::WelchJob start_job(const ConstView& input) const {
    detail::WelchJob job;
    if (detail::is_complex(input.type)) {
      job.spectra = {.first = spectra("spectra", input), .second = {}};
      job.frames = input.shape[1];
      return job;
    }
    job.signal = arrays.input("signal", input);
    detail::require_shape("signal", input.shape, {1, input.shape[1], input.shape[2]});
    detail::require(input.shape[2] >= plan.framing.win_length(), "signal has ", input.shape[2],
                    " samples; it must have at least nperseg=", plan.framing.win_length());
    job.frames = detail::count_frames(plan.framing, input.shape[2]);
    return job;
  }

  /// Checks a result of `columns` values for each clip against the job's input.
  [[nodiscard]] View result(const char* name, const View& out, std::int64_t columns,
                            const detail::WelchJob& job) const {
    const ConstView& input = job.spectra ? job.spectra->first : job.signal;
    detail::require_type(name, out.type, {detail::computed_type(input.type)});
    const View checked = arrays.output(name, out, {1, input.shape[job.spectra ? 0 : 1], columns});
    arrays.require_apart(name, checked, "the input", input);
    if (job.spectra) {
      arrays.require_apart(name, checked, "the input", job.spectra->second);
    }
    return checked;
  }

  void finish_job(detail::WelchJob& job, const Shape& result, const RunOptions& how) const {
    detail::check(how);
    job.how = how;
    if (element_count(result) > 0) {
      (job.signal.type == DataType::int16 ? of_integers.run : run)(job);
    }
  }
};

Welch::Welch(const WelchOptions& options, const Device& device)
    : state_(std::make_shared<State>(options, device)) {}

std::vector<double> Welch::frequencies() const { return state_->plan.frequencies(); }

void Welch::run(const ConstView& input, const View& psd, const RunOptions& how) const {
  detail::WelchJob job = state_->start_job(input);
  job.psd = state_->result("psd", psd, state_->plan.framing.bins(), job);
  state_->finish_job(job, psd.shape, how);
}

void Welch::run_split(const ConstView& real, const ConstView& imaginary, const View& psd,
                      const RunOptions& how) const {
  detail::require_type("real", real.type, detail::kFloatTypes);
  detail::require_type("imaginary", imaginary.type, {real.type});
  detail::require_shape("imaginary", imaginary.shape, real.shape);
  detail::WelchJob job;
  job.spectra = {.form = detail::SpectraForm::split,
                 .first = state_->spectra("real", real),
                 .second = state_->spectra("imaginary", imaginary)};
  job.frames = real.shape[1];
  job.psd = state_->result("psd", psd, state_->plan.framing.bins(), job);
  state_->finish_job(job, psd.shape, how);
}

void Welch::run_peaks(const ConstView& input, const Peaks& peaks, const PeakOptions& options,
                      const RunOptions& how) const {
  detail::check(options);
  detail::WelchJob job = state_->start_job(input);
  const std::int64_t k = peaks.frequencies.shape[2];
  const Peaks checked = {.frequencies = state_->result("frequencies", peaks.frequencies, k, job),
                         .powers = state_->result("powers", peaks.powers, k, job)};
  state_->arrays.require_apart("powers", checked.powers, "frequencies", checked.frequencies);
  job.peaks = checked;
  job.peak_options = options;
  state_->finish_job(job, checked.powers.shape, how);
}

}  // namespace hopsize
