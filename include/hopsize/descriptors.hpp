#pragma once

#include <vector>

namespace hopsize {

/// What spectral contrast gives for each band: the ratio of its peak to its valley in decibels,
/// their difference, or both, all peaks first.
enum class ContrastScale { db, linear, parts };

/// librosa's descriptors of each frame. Those that are set give a row each, or for contrast one for
/// each band, in the order of these fields. Any mels or filters of the same powers follow.
struct Descriptors {
  /// These two are of the samples under the window, which does not weigh them.
  bool rms = false;
  bool zero_crossing_rate = false;
  bool spectral_centroid = false;
  bool spectral_bandwidth = false;
  bool spectral_rolloff = false;
  bool spectral_flatness = false;
  bool spectral_contrast = false;

  /// A sample this near to zero counts as positive.
  double crossing_threshold = 1e-10;
  double bandwidth_power = 2;
  bool bandwidth_norm = true;
  double roll_percent = 0.85;
  double flatness_floor = 1e-10;
  double flatness_power = 2;
  double contrast_fmin = 200;
  /// Octaves above that, which follow the band below it.
  int contrast_bands = 6;
  double contrast_quantile = 0.02;
  ContrastScale contrast_scale = ContrastScale::db;
  /// Rising, for each bin, in place of the transform's own.
  std::vector<double> frequencies = {};

  [[nodiscard]] bool any_spectral() const {
    return spectral_centroid || spectral_bandwidth || spectral_rolloff || spectral_flatness ||
           spectral_contrast;
  }
  [[nodiscard]] bool any() const { return rms || zero_crossing_rate || any_spectral(); }
};

}  // namespace hopsize
