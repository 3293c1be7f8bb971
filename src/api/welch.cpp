#include "hopsize/welch.hpp"

#include <deque>

#include "api/welch_results.hpp"
#include "plan/checks.hpp"

namespace hopsize {

using detail::Job;
using detail::WelchResult;

struct Welch::State {
  State(const WelchOptions& given, const Device& device) : options(given) {
    for (const WelchResult result : {WelchResult::psd, WelchResult::peaks}) {
      plans.emplace_back(detail::make_plan(options, DataType::float32, result), device);
      plans.emplace_back(plans.back().plan.from<stage::Power>(), device);
      plans.emplace_back(detail::make_plan(options, DataType::int16, result), device);
    }
  }

  [[nodiscard]] ConstView spectra(const char* name, const ConstView& array) const {
    const auto& frame = *plans[0].plan.find<stage::Transform>();
    detail::require(array.shape[2] == frame.bins(), name, " has ", array.shape[2],
                    " bins; nfft=", frame.n_fft, " needs ", frame.bins());
    detail::require(array.shape[1] != 0, name, " has no frames; a mean needs at least one");
    return plans[0].arrays.input(name, array);
  }

  [[nodiscard]] ConstView checked(const ConstView& input) const {
    if (detail::is_complex(input.type)) {
      return spectra("spectra", input);
    }
    const ConstView signal = plans[0].arrays.signal(input);
    detail::require(input.shape[2] >= plans[0].reach().span, "signal has ", input.shape[2],
                    " samples; it must have at least nperseg=", plans[0].reach().span);
    return signal;
  }

  void run(const Job& job) const {
    const bool from_spectra = job.second || detail::is_complex(job.input.type);
    const int input = from_spectra ? 1 : job.input.type == DataType::int16 ? 2 : 0;
    if (element_count(job.out->shape) > 0) {
      plans[(job.second_out ? 3 : 0) + input].run(job);
    }
  }

  WelchOptions options;
  /// For each result: from floats, from spectra and from integers.
  std::deque<detail::Prepared> plans;
};

Welch::Welch(const WelchOptions& options, const Device& device)
    : state_(std::make_shared<State>(options, device)) {}

std::vector<double> Welch::frequencies() const {
  return detail::welch_frequencies(state_->options);
}

void Welch::run(const ConstView& input, const View& psd, const RunOptions& how) const {
  state_->run(with_psd(state_->plans[0], {.input = state_->checked(input), .how = how}, psd));
}

void Welch::run_split(const ConstView& real, const ConstView& imaginary, const View& psd,
                      const RunOptions& how) const {
  detail::require_type("real", real.type, detail::kFloatTypes);
  detail::require_type("imaginary", imaginary.type, {real.type});
  detail::require_shape("imaginary", imaginary.shape, real.shape);
  state_->run(with_psd(state_->plans[0],
                       {.input = state_->spectra("real", real),
                        .form = detail::InputForm::split,
                        .second = state_->spectra("imaginary", imaginary),
                        .how = how},
                       psd));
}

void Welch::run_peaks(const ConstView& input, const Peaks& peaks, const PeakOptions& options,
                      const RunOptions& how) const {
  state_->run(with_peaks(state_->plans[0],
                         {.input = state_->checked(input), .peak_options = options, .how = how},
                         peaks));
}

}  // namespace hopsize
