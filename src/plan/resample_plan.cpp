#include <cmath>
#include <numeric>

#include "plan/checks.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

namespace {

int whole_rate(std::string_view option, double rate) {
  require(rate >= 1 && rate <= kMaxSampleRate && rate == std::floor(rate), option, "=", rate,
          " must be a whole number of hertz from 1 to ", kMaxSampleRate, " to be resampled");
  return static_cast<int>(rate);
}

}  // namespace

void check_rates(std::string_view from, double orig_sr, std::string_view to, double target_sr) {
  const int orig = whole_rate(from, orig_sr);
  const int target = whole_rate(to, target_sr);
  require(std::max(orig, target) <= std::int64_t{kMaxRateRatio} * std::min(orig, target), from, "=",
          orig, " and ", to, "=", target, " must be within a factor of ", kMaxRateRatio);
}

Stage make_resampler(const ResampleOptions& options, std::string_view from, std::string_view to) {
  check_rates(from, options.orig_sr, to, options.target_sr);
  const int orig = static_cast<int>(options.orig_sr);
  const int target = static_cast<int>(options.target_sr);
  require_known(options.res_type, "res_type");
  require_between("lowpass_filter_width", options.lowpass_filter_width, 1, kMaxFilterWidth);
  require_between("rolloff", options.rolloff, 0.25, 1);
  require_between("beta", options.beta, 0, kMaxKaiserBeta);

  stage::Conversion conversion = {target / std::gcd(orig, target), orig / std::gcd(orig, target)};
  conversion.gain = options.scale ? std::sqrt(options.orig_sr / options.target_sr) : 1;
  if (orig == target) {
    return stage::Resample{conversion};
  }
  if (options.res_type == ResampleFilter::soxr_hq) {
    conversion.cutoff = 0.9569;
    conversion.half_width = 99.5;
    // soxr's own filter varies with the rates; this lies in the middle.
    conversion.beta = 13.3;
    conversion.rounds_length = true;
    if (const auto blocks = stage::ResampleBlocks::of(conversion)) {
      return *blocks;
    }
  } else {
    conversion.cutoff = options.rolloff;
    conversion.half_width = options.lowpass_filter_width / options.rolloff;
    if (options.res_type == ResampleFilter::sinc_interp_kaiser) {
      conversion.beta = options.beta;
    }
  }
  return stage::Resample{conversion};
}

Plan make_plan(const ResampleOptions& options) {
  return {{1, "samples"}, {make_resampler(options, "orig_sr", "target_sr")}, {Layout::frames_last}};
}

}  // namespace hopsize::detail
