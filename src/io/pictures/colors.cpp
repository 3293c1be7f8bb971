#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "io/pictures/canvas.hpp"

namespace hopsize::io {
namespace {

using Triple = std::array<double, 3>;

double dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Color srgb_byte(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  const double encoded =
      linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return static_cast<Color>(std::lround(255 * encoded));
}

/// Björn Ottosson's Oklab, in polar form.
Color from_oklch(double lightness, double chroma, double degrees) {
  const double hue = degrees * std::numbers::pi / 180;
  const Triple lab = {lightness, chroma * std::cos(hue), chroma * std::sin(hue)};
  const Triple cones = {std::pow(dot(lab, {1, 0.3963377774, 0.2158037573}), 3),
                        std::pow(dot(lab, {1, -0.1055613458, -0.0638541728}), 3),
                        std::pow(dot(lab, {1, -0.0894841775, -1.2914855480}), 3)};
  return srgb_byte(dot(cones, {4.0767416621, -3.3077115913, 0.2309699292})) << 16U |
         srgb_byte(dot(cones, {-1.2684380046, 2.6097574011, -0.3413193965})) << 8U |
         srgb_byte(dot(cones, {-0.0041960863, -0.7034186147, 1.7076147010}));
}

}  // namespace

Color heat(double share) {
  constexpr std::array kChroma = {0.02, 0.12, 0.17, 0.19, 0.15, 0.07};
  constexpr std::array kHue = {280.0, 292.0, 328.0, 378.0, 424.0, 462.0};
  const double place = std::clamp(share, 0.0, 1.0) * (kHue.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), kHue.size() - 2);
  const double rest = place - static_cast<double>(stop);
  return from_oklch(std::lerp(0.1, 0.97, share), std::lerp(kChroma[stop], kChroma[stop + 1], rest),
                    std::lerp(kHue[stop], kHue[stop + 1], rest));
}

}  // namespace hopsize::io
