#pragma once

// librosa's features as values of the options.

#include <optional>

#include "hopsize/analysis.hpp"

namespace hopsize::detail {

AnalysisOptions mel_spectrogram(std::optional<Cepstrum> cepstrum = {});

/// power_to_db of a spectrum of this `power`: for magnitudes, amplitude_to_db.
Logarithm decibels(double power, std::optional<double> top_db, double ref = 1);

struct MfccOptions {
  /// Every step but the logarithm.
  AnalysisOptions analysis = mel_spectrogram(Cepstrum{});
  double ref = 1;
  std::optional<double> top_db = 80.0;
};

AnalysisOptions mfcc(const MfccOptions& options);

}  // namespace hopsize::detail
