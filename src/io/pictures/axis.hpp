#pragma once

#include <string>
#include <vector>

namespace hopsize::io {

/// `mel` is Slaney's scale.
enum class AxisScale { linear, log, mel, htk_mel };

enum class Unit { plain, count, hertz, seconds, note };

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  Unit unit = Unit::plain;
  AxisScale scale = AxisScale::linear;
  /// In place of numbers: sets of rising ticks, of which the first that has room is shown.
  std::vector<std::vector<Tick>> names = {};

  /// From 0 at `low` to 1 at `high`, and back.
  [[nodiscard]] double position(double value) const;
  [[nodiscard]] double value(double position) const;
  /// Round values whose positions lie at least `gap` apart.
  [[nodiscard]] std::vector<Tick> ticks(double gap) const;
};

Axis time_axis(double seconds);

}  // namespace hopsize::io
