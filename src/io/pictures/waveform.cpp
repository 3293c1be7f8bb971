// Each band's colour reaches as far as the amplitude of that band and all above it, so the outline
// is the whole signal's and no band hides another.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/pictures/pictures.hpp"

namespace hopsize::io {
namespace {

constexpr Theme kDeck = {.background = 0x101218, .ink = 0xc9ccd6, .grid = 0x23262f};

std::vector<Color> band_colors(std::int64_t bands) {
  if (bands == 3) {
    return {0x2a6df4, 0xf5a31a, 0xfafafa};
  }
  std::vector<Color> colors(bands);
  for (int band = 0; band < bands; ++band) {
    colors[band] = heat(0.3 + 0.7 * (band + 1) / static_cast<double>(bands));
  }
  return colors;
}

/// [pixel][band].
std::vector<std::vector<float>> amplitudes_of(const Columns& columns, std::int64_t channel,
                                              const Timing& timing, double width) {
  std::vector<std::vector<float>> amplitudes(static_cast<std::size_t>(width));
  for (int x = 0; x < width; ++x) {
    std::vector<float>& bands = amplitudes[x];
    columns.mean(channel, timing.frame_at(x / width), timing.frame_at((x + 1) / width), bands);
    float power = 0;
    for (auto band = bands.rbegin(); band != bands.rend(); ++band) {
      power += *band;
      *band = std::isfinite(power) ? std::sqrt(power) : 0;
    }
  }
  return amplitudes;
}

}  // namespace

std::string draw_waveform(const Page& page, const Columns& columns, const Timing& timing,
                          std::span<const double> edges) {
  constexpr std::int64_t kMostNamed = 6;
  Figure figure(page, kDeck, columns.channels(), 2);
  std::vector<std::vector<std::vector<float>>> channels;
  float loudest = 0;
  for (const Box& panel : figure.panels()) {
    channels.push_back(amplitudes_of(columns, std::ssize(channels), timing, panel.width()));
    for (const std::vector<float>& bands : channels.back()) {
      loudest = std::max(loudest, bands[0]);
    }
  }
  const double reach = loudest > 0 ? 1.05 * loudest : 1;
  const Axis across = time_axis(timing.seconds);
  const Axis up = {"Amplitude", -reach, reach};
  figure.draw_grid(across, up);

  const std::vector<Color> colors = band_colors(columns.values());
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const Box& panel = figure.panels()[channel];
    const std::size_t width = channels[channel].size();
    for (std::size_t band = 0; band < colors.size(); ++band) {
      std::vector<Point> outline(2 * width);
      for (std::size_t x = 0; x < width; ++x) {
        const double half = channels[channel][x][band] / reach * panel.height() / 2;
        const Point middle = {panel.left + static_cast<double>(x) + 0.5,
                              panel.top + panel.height() / 2};
        outline[x] = {middle.x, middle.y - half};
        outline[2 * width - 1 - x] = {middle.x, middle.y + half};
      }
      figure.canvas().fill(outline, colors[band]);
    }
  }
  figure.draw_axes(across, up);
  if (columns.values() <= kMostNamed) {
    std::vector<std::string> names(colors.size());
    for (std::size_t band = 0; band < names.size(); ++band) {
      names[band] = fmt::format("{:g}\u2013{:g} Hz", edges[band], edges[band + 1]);
    }
    figure.draw_legend(names, colors);
  }
  return figure.finish();
}

}  // namespace hopsize::io
