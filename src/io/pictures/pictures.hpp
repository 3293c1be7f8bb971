#pragma once

// Each gives a file's bytes.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/pictures/columns.hpp"
#include "io/pictures/figure.hpp"

namespace hopsize::io {

/// Frame t is centred on start + t * step, in seconds.
struct Timing {
  double seconds = 0;
  double start = 0;
  double step = 0;

  /// As Columns counts, at a share of the whole duration.
  [[nodiscard]] double frame_at(double share) const {
    return (share * seconds - start) / step + 0.5;
  }
};

struct HeatMap {
  Axis rows;
  /// Where each of a frame's values lies on that axis, rising.
  std::vector<double> centers;
  /// Decibels for each factor of ten in a value. Without it, values are shown as they are.
  std::optional<double> decibels = {};
  double top_db = 80;
};

std::string draw_heat_map(const Page& page, const Columns& columns, const Timing& timing,
                          const HeatMap& map);

/// The columns hold each band's power, 1 being a full-scale sine's.
std::string draw_waveform(const Page& page, const Columns& columns, const Timing& timing,
                          std::span<const double> edges);

/// One channel's.
struct Psd {
  std::vector<float> powers;
  std::vector<float> peak_frequencies;
  std::vector<float> peak_powers;
  /// Of the first bin.
  double first_hertz = 0;
};

std::string draw_psd(const Page& page, std::span<const Psd> channels, double bin_hertz,
                     const Axis& frequencies, const std::string& unit);

/// A value of NaN leaves a gap.
std::string draw_coherence(const Page& page, std::span<const float> values, double bin_hertz,
                           const Axis& frequencies);

}  // namespace hopsize::io
