#include <numeric>
#include <span>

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

}  // namespace

Plan make_plan(const WelchOptions& options, DataType signal, WelchResult result) {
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

}  // namespace hopsize::detail
