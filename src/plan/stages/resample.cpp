#include "plan/stages/resample.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "plan/factorization.hpp"
#include "plan/windows.hpp"

namespace hopsize::stage {

using std::numbers::pi;

double Conversion::weight(double distance) const {
  const double position = distance / stretch();
  const double edge = position / half_width;
  if (std::abs(edge) >= 1) {
    return 0;
  }
  const double window =
      beta ? detail::bessel_i0(*beta * std::sqrt(1 - edge * edge)) / detail::bessel_i0(*beta)
           : 0.5 + 0.5 * std::cos(pi * edge);
  const double angle = pi * cutoff * position;
  return gain * cutoff / stretch() * window * (angle == 0 ? 1 : std::sin(angle) / angle);
}

Reach Conversion::reach(std::int64_t first, std::int64_t span, std::int64_t block) const {
  const int bias = rounds_length ? down / 2 : down - 1;
  return {.hop = down,
          .span = span,
          .first = first,
          .bias = bias,
          .fill_bias = down - 1 - bias,
          .per = up,
          .block = block};
}

Conversion Conversion::reversed() const {
  return {down, up, cutoff, half_width, beta, gain * up / down};
}

Reach Resample::reach() const {
  if (conversion.up == conversion.down) {
    return conversion.reach(0, 1, 1);
  }
  const auto half =
      static_cast<std::int64_t>(std::ceil(conversion.half_width * conversion.stretch()));
  return conversion.reach(1 - half, 2 * half, 1);
}

Resample::Table Resample::table() const {
  constexpr std::int64_t kMostWeights = 1 << 17;
  // A cubic then errs by about 1e-8.
  constexpr double kRowsInSample = 48;
  const Reach taps = reach();
  const auto weight = [&](double phase, std::int64_t tap) {
    return conversion.weight(phase - static_cast<double>(taps.first + tap));
  };
  const int pieces = static_cast<int>(std::ceil(kRowsInSample / conversion.stretch()));
  if (taps.per * taps.span <= kMostWeights || taps.per <= 4 * pieces) {
    Table table = {conversion.up, 1, {}};
    for (std::int64_t row = 0; row < taps.per; ++row) {
      const double phase = static_cast<double>(row * taps.hop % taps.per) / conversion.up;
      for (std::int64_t tap = 0; tap < taps.span; ++tap) {
        table.weights.push_back(weight(phase, tap));
      }
    }
    return table;
  }
  // Through Chebyshev's nodes, as an even and an odd part.
  const std::array nodes = {std::cos(pi / 8) / 2, std::cos(3 * pi / 8) / 2};
  const double spread = nodes[0] * nodes[0] - nodes[1] * nodes[1];
  Table table = {pieces, 4, std::vector<double>(4 * pieces * taps.span)};
  for (int row = 0; row < pieces; ++row) {
    for (std::int64_t tap = 0; tap < taps.span; ++tap) {
      std::array<std::array<double, 2>, 2> parts = {};
      for (int node = 0; node < 2; ++node) {
        const double after = weight((row + 0.5 + nodes[node]) / pieces, tap);
        const double before = weight((row + 0.5 - nodes[node]) / pieces, tap);
        parts[0][node] = (after + before) / 2;
        parts[1][node] = (after - before) / (2 * nodes[node]);
      }
      for (int odd = 0; odd < 2; ++odd) {
        const double high = (parts[odd][0] - parts[odd][1]) / spread;
        table.weights[(4 * row + odd) * taps.span + tap] =
            parts[odd][1] - high * nodes[1] * nodes[1];
        table.weights[(4 * row + odd + 2) * taps.span + tap] = high;
      }
    }
  }
  return table;
}

std::optional<ResampleBlocks> ResampleBlocks::of(const Conversion& conversion) {
  // Longer transforms waste less on their ends, but leave the cache and shared memory.
  constexpr int kUsualSize = 6144;
  constexpr int kLargestSize = 16384;
  const int period = std::max(conversion.up, conversion.down);
  if (!detail::is_smooth(conversion.up) || !detail::is_smooth(conversion.down)) {
    return {};
  }
  // Four, five or six times a power of two has good radices.
  for (ResampleBlocks blocks = {conversion, 2}; blocks.periods * period <= kLargestSize;) {
    const int size = blocks.periods * period;
    const double share = 1.0 * blocks.useful_periods() / blocks.periods;
    if (share >= (size < kUsualSize ? 0.83 : 0.5) && size >= 1024) {
      return blocks;
    }
    const int unit = std::max(static_cast<int>(std::bit_floor(unsigned(blocks.periods))) / 4, 1);
    blocks.periods += blocks.periods == 6 * unit ? 2 * unit : unit;
  }
  return {};
}

int ResampleBlocks::lead() const {
  return static_cast<int>(
      std::ceil(conversion.half_width * conversion.stretch() * conversion.up / conversion.down));
}

int ResampleBlocks::useful_periods() const {
  // The same in both directions, with a sample to spare for each rounding.
  const double ends = 2 * conversion.half_width + 2;
  return periods - static_cast<int>(std::ceil(ends / std::min(conversion.up, conversion.down)));
}

Reach ResampleBlocks::reach() const {
  return conversion.reach(
      detail::floor_div<std::int64_t>(-std::int64_t{lead()} * conversion.down, conversion.up),
      periods * conversion.down, useful_periods() * conversion.up);
}

Frame ResampleBlocks::frame() const {
  const int size = periods * conversion.down;
  const int hop = useful_periods() * conversion.down;
  return {{size, hop, 0, std::vector<double>(size, 1)},
          {.hop = hop, .span = size, .first = reach().first}};
}

InverseTransform ResampleBlocks::inverse() const {
  const int results = useful_periods() * conversion.up;
  return {{periods * conversion.up, results, lead(), std::vector<double>(results, 1)}};
}

std::vector<std::complex<double>> ResampleBlocks::response() const {
  // Below this share of the lower Nyquist frequency, the gain is within 2e-7 of 1.
  const double flat = 2 * conversion.cutoff - 1.02;
  const int lower_size = periods * std::min(conversion.up, conversion.down);
  const int size = periods * conversion.down;
  // Half a sample at the lower rate is a fine enough step for the filter's integral.
  const double step = conversion.stretch() / 2;
  std::vector<double> weights;
  while (0.5 * static_cast<double>(weights.size()) < conversion.half_width) {
    weights.push_back(conversion.weight(step * static_cast<double>(weights.size())) * step);
  }
  // From the block's first input sample to its inverse transform's first result.
  const double delay =
      -1.0 * lead() * conversion.down / conversion.up - static_cast<double>(reach().first);
  std::vector<std::complex<double>> factors;
  for (int bin = 0; 2 * bin < lower_size; ++bin) {
    double gain = conversion.gain;
    if (2 * bin > flat * lower_size) {
      gain = weights[0];
      for (int tap = 1; tap < std::ssize(weights); ++tap) {
        gain += 2 * weights[tap] * std::cos(pi * bin * tap / lower_size);
      }
    }
    factors.push_back(gain * conversion.up / conversion.down *
                      std::polar(1.0, 2 * pi * bin * delay / size));
  }
  return factors;
}

}  // namespace hopsize::stage
