#include "plan/windows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>

#include "plan/checks.hpp"
#include "plan/names.hpp"
#include "plan/window_designs.hpp"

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

constexpr int kMaxCosines = 256;

// clang-format off
/// SciPy's other names, each before the usual one.
constexpr std::pair<std::string_view, std::string_view> kOtherNames[] = {
    {"brthan", "barthann"}, {"bth", "barthann"}, {"bart", "bartlett"}, {"brt", "bartlett"},
    {"black", "blackman"}, {"blk", "blackman"}, {"blackharr", "blackmanharris"},
    {"bkh", "blackmanharris"}, {"bman", "bohman"}, {"bmn", "bohman"}, {"box", "boxcar"},
    {"ones", "boxcar"}, {"rect", "boxcar"}, {"rectangular", "boxcar"}, {"cheb", "chebwin"},
    {"halfcosine", "cosine"}, {"poisson", "exponential"}, {"flat", "flattop"}, {"flt", "flattop"},
    {"gauss", "gaussian"}, {"gss", "gaussian"}, {"general_gauss", "general_gaussian"},
    {"ggs", "general_gaussian"}, {"hamm", "hamming"}, {"ham", "hamming"}, {"han", "hann"},
    {"ksr", "kaiser"}, {"kbd", "kaiser_bessel_derived"}, {"sinc", "lanczos"}, {"nutl", "nuttall"},
    {"nut", "nuttall"}, {"parz", "parzen"}, {"par", "parzen"}, {"taylorwin", "taylor"},
    {"triangle", "triang"}, {"tri", "triang"}, {"tuk", "tukey"}};
// clang-format on

/// The window's parameters, checked, and SciPy's defaults for those that it leaves out.
std::vector<double> parameters_of(const Window& window) {
  std::vector<double> given = window.parameters;
  const auto takes = [&](const char* names, std::size_t needed, std::vector<double> defaults = {}) {
    require(given.size() >= needed && given.size() <= needed + defaults.size(), "the ",
            name_of(window.shape), " window has ", given.size(), " parameters; it takes ", names);
    given.insert(given.end(), defaults.data() + (given.size() - needed),
                 defaults.data() + defaults.size());
  };
  switch (window.shape) {
    case WindowShape::chebwin:
      takes("one, the attenuation", 1);
      require_between("the chebwin window's attenuation", given[0], -kMaxDecibels, kMaxDecibels);
      break;
    case WindowShape::dpss:
      takes("one, NW", 1);
      require_positive("the dpss window's NW", given[0]);
      break;
    case WindowShape::exponential:
      takes("up to two, center and tau", 0, {std::numeric_limits<double>::quiet_NaN(), 1});
      require(window.periodic || std::isnan(given[0]), "the exponential window's center=", given[0],
              " must be left out of a symmetric window");
      require_positive("the exponential window's tau", given[1]);
      return given;
    case WindowShape::gaussian:
      takes("one, the standard deviation", 1);
      require_positive("the gaussian window's deviation", given[0]);
      break;
    case WindowShape::general_cosine:
      require(!given.empty() && std::ssize(given) <= kMaxCosines, "the general_cosine window has ",
              given.size(), " weights; it takes from 1 to ", kMaxCosines);
      break;
    case WindowShape::general_gaussian:
      takes("two, p and the deviation", 2);
      require_positive("the general_gaussian window's p", given[0]);
      require_positive("the general_gaussian window's deviation", given[1]);
      break;
    case WindowShape::general_hamming:
      takes("one, alpha", 1);
      break;
    case WindowShape::taylor:
      takes("up to three, nbar, sll and norm", 0, {4, 30, 1});
      require(given[0] >= 1 && given[0] <= kMaxCosines && given[0] == std::floor(given[0]),
              "the taylor window's nbar=", given[0], " must be a whole number from 1 to ",
              kMaxCosines);
      require_between("the taylor window's sll", given[1], 0, kMaxDecibels);
      return taylor_cosines(static_cast<int>(given[0]), given[1], given[2] != 0);
    case WindowShape::tukey:
      takes("up to one, alpha", 0, {0.5});
      break;
    default:
      takes(takes_beta(window.shape) ? "only its beta" : "none", 0);
  }
  for (const double parameter : given) {
    require_finite("a window's parameter", parameter);
  }
  return given;
}

double sum_of_cosines(std::span<const double> weights, double angle) {
  double sum = 0;
  for (int k = 0; k < std::ssize(weights); ++k) {
    sum += weights[k] * std::cos(k * angle);
  }
  return sum;
}

/// Value n, in the first half of a symmetric window of period + 1 values.
double unscaled_value(const Window& window, std::span<const double> parameters, int n, int period) {
  constexpr double kPi = std::numbers::pi;
  // From 0 at the window's edge to 1 at its middle, and the other way.
  const double position = 2.0 * n / period;
  const double outward = 1 - position;
  const double angle = kPi * position;
  // In samples, and as a share of the way to the far side of the last sample.
  const double distance = period / 2.0 - n;
  const double share = 2 * distance / (period + 1);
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
    case WindowShape::barthann:
      return 0.24 * position + 0.38 * (1 - std::cos(angle));
    case WindowShape::bartlett:
      return position;
    case WindowShape::blackmanharris:
      return sum_of_cosines(std::array{0.35875, -0.48829, 0.14128, -0.01168}, angle);
    case WindowShape::bohman:
      return std::sin(angle) / kPi - position * std::cos(angle);
    case WindowShape::cosine:
      return std::cos(kPi / 2 * share);
    case WindowShape::flattop:
      return sum_of_cosines(
          std::array{0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368}, angle);
    case WindowShape::gaussian:
      return std::exp(-0.5 * std::pow(distance / parameters[0], 2));
    case WindowShape::general_cosine:
      return sum_of_cosines(parameters, kPi * outward);
    case WindowShape::general_gaussian:
      return std::exp(-0.5 * std::pow(distance / parameters[1], 2 * parameters[0]));
    case WindowShape::general_hamming:
      return parameters[0] - (1 - parameters[0]) * std::cos(angle);
    case WindowShape::lanczos:
      return outward == 0 ? 1 : std::sin(kPi * std::min(position, outward)) / (kPi * outward);
    case WindowShape::nuttall:
      return sum_of_cosines(std::array{0.3635819, -0.4891775, 0.1365995, -0.0106411}, angle);
    case WindowShape::parzen:
      return outward <= 0.5 ? 1 - 6 * share * share * (1 - share) : 2 * std::pow(1 - share, 3);
    case WindowShape::taylor:
      return sum_of_cosines(parameters, kPi * share);
    case WindowShape::triang:
      return period % 2 == 1 ? 1 - share : 1 - 2 * distance / (period + 2);
    case WindowShape::tukey: {
      const double taper = std::min(parameters[0], 1.0);
      return position < taper ? 0.5 - 0.5 * std::cos(angle / taper) : 1;
    }
    default:
      return 1;
  }
}

std::vector<double> by_formula(const Window& window, std::span<const double> parameters,
                               int period) {
  const double peak = window.shape == WindowShape::kaiser ? bessel_i0(window.beta) : 1;
  std::vector<double> values(period + 1);
  for (int n = 0; 2 * n <= period; ++n) {
    values[n] = values[period - n] = unscaled_value(window, parameters, n, period) / peak;
  }
  return values;
}

/// A periodic window is all but the last of these period + 1 values.
std::vector<double> whole_window(const Window& window, std::span<const double> parameters,
                                 int period) {
  const int length = period + 1;
  switch (window.shape) {
    case WindowShape::chebwin:
      return chebyshev_window(length, parameters[0]);
    case WindowShape::dpss:
      require(2 * parameters[0] < (window.periodic ? period : length),
              "the dpss window's NW=", parameters[0], " must be less than half its length");
      return slepian_window(length, parameters[0]);
    case WindowShape::exponential: {
      const double center = std::isnan(parameters[0]) ? period / 2.0 : parameters[0];
      std::vector<double> values(length);
      for (int n = 0; n < length; ++n) {
        values[n] = std::exp(-std::abs(n - center) / parameters[1]);
      }
      return values;
    }
    case WindowShape::kaiser_bessel_derived:
      require(!window.periodic && length % 2 == 0,
              "the kaiser_bessel_derived window must have an even length, and be symmetric: "
              "end its name with _symmetric");
      return kaiser_bessel_derived_window(
          by_formula({.shape = WindowShape::kaiser, .beta = window.beta}, {}, length / 2));
    default:
      return by_formula(window, parameters, period);
  }
}

}  // namespace

std::optional<Window> window_named(std::string_view name) {
  const bool periodic = !name.ends_with("_symmetric");
  std::string stem(!periodic || name.ends_with("_periodic") ? name.substr(0, name.rfind('_'))
                                                            : name);
  std::ranges::replace(stem, ' ', '_');
  for (const auto& [other, usual] : kOtherNames) {
    if (stem == other) {
      stem = usual;
    }
  }
  const auto& names = kNames<WindowShape>;
  const auto found = std::ranges::find(names, stem);
  if (found == names.end()) {
    return std::nullopt;
  }
  return Window{static_cast<WindowShape>(found - names.begin()), periodic};
}

std::vector<double> make_window(const Window& window, int length) {
  require_known(window.shape, "window");
  require_between("the Kaiser window's beta", window.beta, 0, kMaxKaiserBeta);
  const std::vector<double> parameters = parameters_of(window);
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
  std::vector<double> values =
      whole_window(window, parameters, window.periodic ? length : length - 1);
  values.resize(length);
  return values;
}

double energy(std::span<const double> window) {
  return std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
}

}  // namespace hopsize::detail
