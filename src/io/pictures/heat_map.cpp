#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/pictures/pictures.hpp"

namespace hopsize::io {
namespace {

/// What a row of pixels shows: the largest of several values, so that a thin line keeps its level,
/// or else a blend of two neighbours.
struct RowSource {
  int first = 0;
  int end = 0;
  float blend = 0;

  [[nodiscard]] float of(const std::vector<float>& values) const {
    if (end - first > 1) {
      return *std::max_element(&values[first], &values[first] + (end - first));
    }
    return blend == 0 ? values[first] : values[first] + blend * (values[first + 1] - values[first]);
  }
};

/// From the top down.
std::vector<RowSource> row_sources(const HeatMap& map, int height) {
  const std::vector<double>& centers = map.centers;
  const auto count_below = [&](double row) {
    return static_cast<int>(std::ranges::lower_bound(centers, map.rows.value(1 - row / height)) -
                            centers.begin());
  };
  std::vector<RowSource> sources(height);
  for (int row = 0; row < height; ++row) {
    sources[row] = {count_below(row + 1), count_below(row)};
    if (sources[row].end - sources[row].first > 1) {
      continue;
    }
    const int above = count_below(row + 0.5);
    sources[row] = {std::max(above - 1, 0)};
    if (above > 0 && above < std::ssize(centers)) {
      const double blend = (map.rows.value(1 - (row + 0.5) / height) - centers[above - 1]) /
                           (centers[above] - centers[above - 1]);
      // Neighbouring coefficients or notes have nothing between them.
      const bool is_stepped = map.rows.unit == Unit::count || map.rows.unit == Unit::note;
      sources[row].blend = static_cast<float>(is_stepped ? std::round(blend) : blend);
    }
  }
  return sources;
}

/// Column by column.
std::vector<float> levels_of(const Box& panel, const Columns& columns, std::int64_t channel,
                             const Timing& timing, const HeatMap& map) {
  const std::vector<RowSource> sources = row_sources(map, static_cast<int>(panel.height()));
  std::vector<float> levels;
  levels.reserve(static_cast<std::size_t>(panel.width() * panel.height()));
  std::vector<float> values;
  const auto per_octave = static_cast<float>(map.decibels.value_or(0) * std::log10(2.0));
  for (int x = 0; x < panel.width(); ++x) {
    columns.mean(channel, timing.frame_at(x / panel.width()),
                 timing.frame_at((x + 1) / panel.width()), values);
    for (const RowSource& source : sources) {
      const float value = source.of(values);
      levels.push_back(map.decibels ? per_octave * std::log2(value) : value);
    }
  }
  return levels;
}

}  // namespace

std::string draw_heat_map(const Page& page, const Columns& columns, const Timing& timing,
                          const HeatMap& map) {
  Figure figure(page, {}, columns.channels(), 7.6);
  std::vector<std::vector<float>> levels;
  float low = std::numeric_limits<float>::max();
  float high = -low;
  for (const Box& panel : figure.panels()) {
    levels.push_back(levels_of(panel, columns, std::ssize(levels), timing, map));
    // A cepstrum's first coefficient is the loudness, whose range would hide all others.
    const auto height = static_cast<std::size_t>(panel.height());
    const bool is_cepstrum = map.rows.unit == Unit::count && map.centers.size() > 1;
    const std::size_t scaled_rows = height - (is_cepstrum ? height / map.centers.size() + 1 : 0);
    for (std::size_t column = 0; column < levels.back().size(); column += height) {
      for (const float level : std::span(levels.back()).subspan(column, scaled_rows)) {
        if ((level < low || level > high) && std::isfinite(level)) {
          low = std::min(low, level);
          high = std::max(high, level);
        }
      }
    }
  }
  if (map.decibels) {
    low = high - static_cast<float>(map.top_db);
  } else if (!(low < high)) {
    low = low == high ? low : 0;
    high = low + std::max(std::abs(low), 1.0F);
  }

  std::array<Color, 256> palette = {};
  for (std::size_t index = 0; index < palette.size(); ++index) {
    palette[index] = heat(static_cast<double>(index) / (palette.size() - 1));
  }
  const float scale = palette.size() / (high - low);
  for (std::size_t channel = 0; channel < levels.size(); ++channel) {
    const Box& panel = figure.panels()[channel];
    const auto width = static_cast<std::size_t>(panel.width());
    const auto height = static_cast<std::size_t>(panel.height());
    std::vector<Color> pixels(width * height);
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x < width; ++x) {
        const float step = (levels[channel][x * height + y] - low) * scale;
        pixels[y * width + x] = palette[step > 0 ? static_cast<int>(std::min(step, 255.0F)) : 0];
      }
    }
    figure.canvas().image(panel, pixels);
  }
  figure.draw_axes(time_axis(timing.seconds), map.rows);
  figure.draw_color_bar(map.decibels ? Axis{"Level (dB)", -map.top_db, 0}
                                     : Axis{"Value", low, high});
  return figure.finish();
}

}  // namespace hopsize::io
