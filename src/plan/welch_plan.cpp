#include <numeric>
#include <span>
#include <utility>

#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"
#include "plan/windows.hpp"

namespace hopsize::detail {
namespace {

double scaling_divisor(const WelchOptions& options, std::span<const double> window) {
  if (options.scaling == Scaling::density) {
    return options.fs * energy(window);
  }
  if (options.scaling == Scaling::spectrum) {
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    return sum * sum;
  }
  return 1;
}

/// The segments, and what their powers are divided by.
std::pair<stage::Frame, double> make_segments(const WelchOptions& options) {
  require_positive("fs", options.fs);
  require_known(options.scaling, "scaling");
  const int nperseg = options.nperseg;
  require_between("nperseg", nperseg, options.nfft ? 1 : 2, kMaxFftSize);
  const int nfft = options.nfft.value_or(nperseg);
  require_between("nfft", nfft, 2, kMaxFftSize);
  require(nfft >= nperseg, "nfft=", nfft, " must be at least nperseg=", nperseg);
  const int noverlap = options.noverlap.value_or(nperseg / 2);
  require(noverlap < nperseg, "noverlap=", noverlap, " must be less than nperseg=", nperseg);
  require_between("noverlap", noverlap, nperseg - kMaxStep, nperseg - 1);

  stage::Frame frame = make_frame({.n_fft = nfft,
                                   .hop_length = nperseg - noverlap,
                                   .win_length = nperseg,
                                   .window = options.window,
                                   .window_align = WindowAlign::left,
                                   .padding = Padding::kaldi_snip,
                                   .detrend = options.detrend});
  const double divisor = scaling_divisor(options, frame.window);
  require(divisor >= 1 / kMaxReal, "scaling=\"", name_of(options.scaling), "\" divides by ",
          divisor, " with this window and fs=", options.fs, "; that must be at least ",
          1 / kMaxReal);
  return {std::move(frame), divisor};
}

int signals_of(const EstimatorOptions& options) {
  return options.estimate == Estimate::matrix ? options.channels
         : options.estimate == Estimate::psd  ? 1
                                              : 2;
}

Sides sides_of(const EstimatorOptions& options) {
  return options.iq && options.sides == Sides::one ? Sides::two : options.sides;
}

}  // namespace

Plan make_plan(const WelchOptions& options, DataType signal, WelchResult result) {
  auto [frame, divisor] = make_segments(options);
  const int nfft = frame.n_fft;
  stage::Mean mean{.scale = {}, .n_fft = nfft};
  for (int bin = 0; bin < frame.bins(); ++bin) {
    mean.scale.push_back(one_sided_weight(bin, nfft) / divisor * face_value(signal) *
                         face_value(signal));
  }
  std::vector<Stage> stages = {stage::Transform{std::move(frame)}, stage::Power{}, std::move(mean)};
  if (result == WelchResult::peaks) {
    stages.emplace_back(stage::Peaks{options.fs / nfft});
  }
  return {{1, "samples"}, std::move(stages)};
}

std::vector<double> welch_frequencies(const WelchOptions& options) {
  const int nfft = options.nfft.value_or(options.nperseg);
  std::vector<double> hertz(nfft / 2 + 1);
  for (int bin = 0; bin < std::ssize(hertz); ++bin) {
    hertz[bin] = bin * (options.fs / nfft);
  }
  return hertz;
}

Plan make_plan(const EstimatorOptions& options, WelchResult result) {
  require_known(options.estimate, "estimate");
  require_known(options.sides, "sides");
  require_known(options.average, "average");
  const bool gives_peaks = result == WelchResult::peaks;
  require(!gives_peaks || options.estimate == Estimate::psd, "estimate=\"",
          name_of(options.estimate), "\" must be \"psd\" for peaks");
  require(options.average == Average::mean || options.estimate == Estimate::psd ||
              options.estimate == Estimate::csd,
          "estimate=\"", name_of(options.estimate), "\" must be psd or csd for a median");
  auto [frame, divisor] = make_segments(options.segments);
  const int nfft = frame.n_fft;
  const int signals = signals_of(options);
  require_between("channels", signals, 1, kMaxChannels);
  require(std::int64_t{signals} * signals * nfft <= kMaxCrossTerms, "channels=", signals,
          " squared times nfft=", nfft, " must be at most ", kMaxCrossTerms);
  const Sides sides = sides_of(options);
  const stage::Cross cross = {.estimate = options.estimate,
                              .signals = signals,
                              .n_fft = nfft,
                              .is_iq = options.iq,
                              .sides = gives_peaks && sides == Sides::two ? Sides::centered : sides,
                              .scale = 1 / divisor};
  std::vector<Stage> stages = {stage::Transforms{std::move(frame), options.iq},
                               options.average == Average::mean ? Stage(stage::CrossMean{cross})
                                                                : Stage(stage::CrossMedian{cross})};
  if (gives_peaks) {
    stages.emplace_back(
        stage::Peaks{options.segments.fs / nfft, sides == Sides::one ? 0 : nfft / 2});
  }
  return {{signals, "samples", options.iq}, std::move(stages)};
}

std::vector<double> estimator_frequencies(const EstimatorOptions& options) {
  const Sides sides = sides_of(options);
  if (sides == Sides::one) {
    return welch_frequencies(options.segments);
  }
  const int nfft = options.segments.nfft.value_or(options.segments.nperseg);
  const int half = nfft / 2;
  std::vector<double> hertz(nfft);
  for (int bin = 0; bin < nfft; ++bin) {
    const int place = sides == Sides::centered ? bin : (bin + half) % nfft;
    hertz[bin] = (place - half) * (options.segments.fs / nfft);
  }
  return hertz;
}

}  // namespace hopsize::detail
