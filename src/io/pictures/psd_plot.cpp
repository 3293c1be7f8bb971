#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/pictures/pictures.hpp"

namespace hopsize::io {
namespace {

constexpr Color kCurve = 0x2456c4;
constexpr Color kPeak = 0xd6402b;

double decibels(double power) { return 10 * std::log10(power); }

bool shows(const Axis& axis, double value) { return value >= axis.low && value <= axis.high; }

/// With room for labels over the highest peak.
Axis level_axis(std::span<const Psd> channels, double bin_hertz, const Axis& frequencies,
                const std::string& unit) {
  constexpr double kWidestRange = 120;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Psd& psd : channels) {
    for (int bin = 0; bin < std::ssize(psd.powers); ++bin) {
      const double level = decibels(psd.powers[bin]);
      if (std::isfinite(level) && shows(frequencies, psd.first_hertz + bin * bin_hertz)) {
        low = std::min(low, level);
        high = std::max(high, level);
      }
    }
  }
  if (low > high) {
    return {unit, -kWidestRange, 0};
  }
  const double range = std::clamp(high - low, 10.0, kWidestRange);
  return {unit, high - 1.04 * range, high + 0.22 * range};
}

bool meets_any(const Box& box, const std::vector<Box>& others) {
  return std::ranges::any_of(others, [&](const Box& other) { return box.meets(other); });
}

/// The largest peaks choose first. A label that finds no free place above its peak joins a list
/// in a corner.
void label_peaks(Figure& figure, const Box& panel, const Psd& psd, const Axis& across,
                 const Axis& up) {
  Canvas& canvas = figure.canvas();
  const double size = figure.text_size();
  std::vector<Box> stems;
  std::vector<Box> labels;
  std::vector<std::pair<Point, double>> peaks;
  for (std::size_t rank = 0; rank < psd.peak_powers.size(); ++rank) {
    const double hertz = psd.peak_frequencies[rank];
    if (const double level = decibels(psd.peak_powers[rank]);
        shows(across, hertz) && shows(up, level)) {
      const Point peak = place_of(panel, across, hertz, up, level);
      peaks.emplace_back(peak, hertz);
      stems.push_back({peak.x - size / 3, peak.y - size / 3, peak.x + size / 3, panel.bottom});
      canvas.disc(peak, size / 4, kPeak);
    }
  }
  std::string crowded;
  for (const auto& [peak, hertz] : peaks) {
    const std::string name =
        std::abs(hertz) < 1000 ? fmt::format("{:.4g} Hz", hertz) : fmt::format("{:.0f} Hz", hertz);
    const double width = canvas.text_width(name, size) + size / 2;
    // Up in steps, each tried centred, to the right and to the left.
    for (int attempt = 0;; ++attempt) {
      const int step = attempt / 3;
      const double bottom = peak.y - size * (0.5 + 0.7 * step);
      const double shift = attempt % 3 == 0   ? width / 2
                           : attempt % 3 == 1 ? -size / 3
                                              : width + size / 3;
      const Box box = {peak.x - shift, bottom - 1.3 * size, peak.x - shift + width, bottom};
      if (box.top < panel.top) {
        crowded += (crowded.empty() ? "Also " : ", ") + name;
        break;
      }
      const Point foot = {std::clamp(peak.x, box.left + size / 4, box.right - size / 4), bottom};
      const Box leader = {std::min(peak.x, foot.x), bottom, std::max(peak.x, foot.x), peak.y};
      if (box.left < panel.left || box.right > panel.right || meets_any(box, stems) ||
          meets_any(box, labels) || meets_any(leader, labels)) {
        continue;
      }
      canvas.stroke(std::array{peak, foot}, kPeak, figure.line_width());
      canvas.text({box.left + width / 2, bottom - 0.65 * size}, name, figure.text_style(0.5));
      labels.push_back(box);
      stems.push_back(leader);
      break;
    }
  }
  const double width = canvas.text_width(crowded, size) + size;
  for (const double left : {panel.right - width, panel.left}) {
    const Box box = {left, panel.top, left + width, panel.top + 1.8 * size};
    if (width <= panel.width() && !meets_any(box, labels)) {
      canvas.text({left + width / 2, panel.top + size}, crowded, figure.text_style(0.5));
      break;
    }
  }
}

}  // namespace

std::string draw_psd(const Page& page, std::span<const Psd> channels, double bin_hertz,
                     const Axis& frequencies, const std::string& unit) {
  Figure figure(page, {}, std::ssize(channels), 2);
  const Axis levels = level_axis(channels, bin_hertz, frequencies, unit);
  figure.draw_grid(frequencies, levels);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const Box& panel = figure.panels()[channel];
    const Psd& psd = channels[channel];
    std::vector<Point> curve;
    for (int bin = 0; bin < std::ssize(psd.powers); ++bin) {
      if (const double level = decibels(psd.powers[bin]);
          shows(frequencies, psd.first_hertz + bin * bin_hertz)) {
        curve.push_back(place_of(panel, frequencies, psd.first_hertz + bin * bin_hertz, levels,
                                 level > levels.low ? std::min(level, levels.high) : levels.low));
      }
    }
    figure.canvas().stroke(curve, kCurve, figure.text_size() / 10);
    label_peaks(figure, panel, psd, frequencies, levels);
  }
  figure.draw_axes(frequencies, levels);
  return figure.finish();
}

std::string draw_coherence(const Page& page, std::span<const float> values, double bin_hertz,
                           const Axis& frequencies) {
  Figure figure(page, {}, 1, 2);
  const Axis shares = {"Coherence", 0, 1.02};
  figure.draw_grid(frequencies, shares);
  std::vector<Point> curve;
  for (int bin = 0; bin <= std::ssize(values); ++bin) {
    if (bin < std::ssize(values) && !std::isnan(values[bin]) &&
        shows(frequencies, bin * bin_hertz)) {
      curve.push_back(
          place_of(figure.panels()[0], frequencies, bin * bin_hertz, shares, values[bin]));
    } else if (!curve.empty()) {
      figure.canvas().stroke(curve, kCurve, figure.text_size() / 10);
      curve.clear();
    }
  }
  figure.draw_axes(frequencies, shares);
  return figure.finish();
}

}  // namespace hopsize::io
