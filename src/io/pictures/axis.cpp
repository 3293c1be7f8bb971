#include "io/pictures/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/mel_scale.hpp"

namespace hopsize::io {
namespace {

constexpr double kHour = 3600;
/// Longer times read better on a clock.
constexpr double kMostInSeconds = 120;

MelScale mel_scale_of(AxisScale scale) {
  return scale == AxisScale::mel ? MelScale::slaney : MelScale::htk;
}

double warp(double value, AxisScale scale) {
  return scale == AxisScale::linear ? value
         : scale == AxisScale::log  ? std::log(value)
                                    : detail::to_mels(value, mel_scale_of(scale));
}

double unwarp(double value, AxisScale scale) {
  return scale == AxisScale::linear ? value
         : scale == AxisScale::log  ? std::exp(value)
                                    : detail::to_hertz(value, mel_scale_of(scale));
}

bool shows_clock(const Axis& axis) {
  return axis.unit == Unit::seconds && axis.high > kMostInSeconds;
}

double round_step(const Axis& axis, double least) {
  if (shows_clock(axis)) {
    for (const double step : {5, 10, 15, 30, 60, 120, 300, 600, 900, 1800}) {
      if (step >= least) {
        return step;
      }
    }
    return std::ceil(least / kHour) * kHour;
  }
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double digit = least / decade;
  const double step = decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  return axis.unit == Unit::count ? std::max(step, 1.0) : step;
}

std::string label(const Axis& axis, double value) {
  if (shows_clock(axis)) {
    const long seconds = std::lround(value);
    return axis.high < kHour
               ? fmt::format("{}:{:02}", seconds / 60, seconds % 60)
               : fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  if (axis.unit == Unit::hertz && std::abs(value) >= 1000) {
    return fmt::format("{}{:g}k", value < 0 ? "\u2212" : "", std::abs(value) / 1000);
  }
  return fmt::format("{}{:g}", value < 0 ? "\u2212" : "", std::abs(value));
}

/// Powers of ten claim their places first.
std::vector<double> uneven_values(const Axis& axis, double gap) {
  std::vector<double> values;
  const auto offer = [&](double value) {
    const auto is_far = [&](double other) {
      return std::abs(axis.position(other) - axis.position(value)) >= gap;
    };
    if (value >= axis.low && value <= axis.high && std::ranges::all_of(values, is_far)) {
      values.push_back(value);
    }
  };
  offer(0);
  for (const double digit : {1, 2, 5, 4, 8}) {
    if (digit == 4 && values.size() >= 6) {
      break;
    }
    const int highest = static_cast<int>(std::floor(std::log10(axis.high)));
    for (int exponent = highest; exponent > highest - 8; --exponent) {
      offer(digit * std::pow(10, exponent));
    }
  }
  return values;
}

}  // namespace

double Axis::position(double value) const {
  return (warp(value, scale) - warp(low, scale)) / (warp(high, scale) - warp(low, scale));
}

double Axis::value(double position) const {
  return unwarp(std::lerp(warp(low, scale), warp(high, scale), position), scale);
}

std::vector<Tick> Axis::ticks(double gap) const {
  for (const std::vector<Tick>& named : names) {
    // Names need less room than numbers, which are spaced out to be few.
    const auto crowd = [&](const Tick& lower, const Tick& upper) {
      return position(upper.value) - position(lower.value) < gap / 2;
    };
    if (std::ranges::adjacent_find(named, crowd) == named.end() || &named == &names.back()) {
      return named;
    }
  }
  std::vector<double> values;
  if (scale != AxisScale::linear) {
    values = uneven_values(*this, gap);
  }
  if (values.size() < 3) {
    values.clear();
    const double step = round_step(*this, (high - low) * gap);
    const double first = std::ceil(low / step - 1e-9);
    for (int index = 0; index * gap <= 1 && (first + index) * step <= high + 1e-9 * step; ++index) {
      values.push_back((first + index) * step);
    }
  }
  std::vector<Tick> result(values.size());
  std::ranges::transform(values, result.begin(), [&](double value) {
    return Tick{value, label(*this, value)};
  });
  return result;
}

Axis time_axis(double seconds) {
  const char* form = seconds <= kMostInSeconds ? "s" : seconds < kHour ? "min:s" : "h:min:s";
  return {fmt::format("Time ({})", form), 0, seconds, Unit::seconds};
}

}  // namespace hopsize::io
