#include "plan/recipes.hpp"

#include <algorithm>
#include <cmath>

#include "plan/checks.hpp"

namespace hopsize::detail {

AnalysisOptions mel_spectrogram(std::optional<Cepstrum> cepstrum) {
  return {.framing = {.hop_length = 512},
          .spectrum = Spectrum::power,
          .mel = MelFilters{},
          .cepstrum = cepstrum,
          .layout = Layout::frames_last};
}

Logarithm decibels(double power, std::optional<double> top_db, double ref) {
  constexpr double kFloorDecibels = -100;
  require_finite("ref", ref);
  const double multiplier = 20 / power;
  const double floor = std::pow(10, kFloorDecibels / multiplier);
  return {.base = LogBase::ten,
          .multiplier = multiplier,
          .floor = floor,
          .top = top_db,
          .shift = 0 - multiplier * std::log10(std::max(std::abs(ref), floor))};
}

AnalysisOptions mfcc(const MfccOptions& options) {
  AnalysisOptions analysis = options.analysis;
  if (!analysis.mel || !analysis.cepstrum) {
    throw std::invalid_argument("n_mels and n_mfcc must be integers, not None");
  }
  // librosa takes the mels for powers, whatever `power` is, and gives as many terms as there are.
  analysis.log = decibels(2, options.top_db, options.ref);
  analysis.cepstrum->n_mfcc = std::min(analysis.cepstrum->n_mfcc, analysis.mel->n_mels);
  return analysis;
}

}  // namespace hopsize::detail
