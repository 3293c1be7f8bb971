#include "plan/windows.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "plan/checks.hpp"
#include "plan/names.hpp"

namespace hopsize::detail {

// By its power series, because libc++ has no std::cyl_bessel_i.
double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > sum * std::numeric_limits<double>::epsilon(); ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

namespace {

// `position` runs from 0 at the window's edge to 1 at its middle.
double unscaled_value(const Window& window, double position) {
  const double angle = std::numbers::pi * position;
  switch (window.shape) {
    case WindowShape::hann:
      return 0.5 - 0.5 * std::cos(angle);
    case WindowShape::hamming:
      return 0.54 - 0.46 * std::cos(angle);
    case WindowShape::blackman:
      // 0.42 - 0.5 cos(a) + 0.08 cos(2a), factored so that the edge is exactly zero.
      return (1 - std::cos(angle)) * (0.34 - 0.16 * std::cos(angle));
    case WindowShape::povey:
      return std::pow(0.5 - 0.5 * std::cos(angle), 0.85);
    case WindowShape::kaiser:
      return bessel_i0(window.beta * std::sqrt(position * (2 - position)));
    case WindowShape::boxcar:
      break;
  }
  return 1;
}

}  // namespace

std::vector<double> make_window(const Window& window, int length) {
  require_known(window.shape, "window");
  require_between("the Kaiser window's beta", window.beta, 0, kMaxKaiserBeta);
  if (!window.values.empty()) {
    require(std::ssize(window.values) == length, "the window has ", window.values.size(),
            " values; it must have one for each of the ", length, " samples that it covers");
    for (const double value : window.values) {
      require_finite("a window value", value);
    }
    return window.values;
  }
  if (length == 1) {
    return {1};
  }
  const int period = window.periodic ? length : length - 1;
  const double peak = window.shape == WindowShape::kaiser ? bessel_i0(window.beta) : 1;
  std::vector<double> values(length);
  for (int i = 0; i < length; ++i) {
    values[i] =
        2 * i <= period ? unscaled_value(window, 2.0 * i / period) / peak : values[period - i];
  }
  return values;
}

double energy(std::span<const double> window) {
  return std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
}

}  // namespace hopsize::detail
