#pragma once

#include <algorithm>
#include <vector>

#include "hopsize/analysis.hpp"
#include "plan/stages/frame.hpp"

namespace hopsize::stage {

/// From a frame's powers, and the samples that they came from, to its descriptors. After a Frame it
/// reads the samples alone.
struct Describe : Descriptors {
  /// Of spectral contrast: `ends` of its bins are its peak, and as many its valley.
  struct Band {
    int first_bin = 0;
    int bins = 0;
    int ends = 0;
  };

  static constexpr double kLeastContrastPart = 1e-10;

  /// The samples under the window. Its own window is `input_scale` alone.
  Frame samples = {};
  int n_fft = 0;
  /// From bin to bin, if `frequencies` rise so evenly, and else 0.
  double bin_hertz = 0;
  std::vector<Band> bands = {};
  std::vector<Filter> filters = {};
  /// The input is magnitudes, and `rms` is of those.
  bool takes_magnitudes = false;

  /// Of a bin's power, in the mean square of its frame.
  [[nodiscard]] double share_of(int bin) const {
    return (bin == 0 || 2 * bin == n_fft ? 1.0 : 2.0) / n_fft / n_fft;
  }

  /// In this unit, a high power of a distance in hertz does not overflow.
  [[nodiscard]] double widest_gap() const {
    return std::max(frequencies.back() - frequencies.front(), 1.0);
  }

  /// Before those of the filters.
  [[nodiscard]] int own_rows() const {
    auto rows = std::ssize(bands) * (contrast_scale == ContrastScale::parts ? 2 : 1);
    for (const bool is_set : {rms, zero_crossing_rate, spectral_centroid, spectral_bandwidth,
                              spectral_rolloff, spectral_flatness}) {
      rows += is_set ? 1 : 0;
    }
    return static_cast<int>(rows);
  }

  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    return {{own_rows() + static_cast<int>(filters.size()), "descriptors"}};
  }
};

}  // namespace hopsize::stage
