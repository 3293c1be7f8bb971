#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline Complex raised(const Complex& z, const stage::Power& power) {
  explain(z, "The power of each bin");
  const Float base = squared_magnitude(z, literal(power.epsilon));
  return {
      power_of(power.floor > 0 ? at_least(base, literal(power.floor)) : base, power.exponent / 2),
      0};
}

inline void fuse(Flow& flow, const stage::Power& power) {
  flow.map([&power](const Complex& z, Int, Int) { return raised(z, power); });
}

/// The sum that each bin's source takes over the job's second array.
inline Flow::Cell gains_of(Flow& flow, const stage::PowerGradient& stage) {
  Builder& builder = flow.builder;
  const Flow::Cell gradient = flow.second();
  if (const std::optional<double> weight = stage.common_weight()) {
    return [gradient, factor = literal(*weight)](Int frame, Int bin) {
      return Complex{gradient(frame, bin).re * factor, 0};
    };
  }
  const std::vector<Filter>& sources = stage.sources;
  // Every bin has as many taps. Spare ones come first, where they stay inside the gradient.
  int taps = 1;
  for (const Filter& source : sources) {
    taps = std::max(taps, static_cast<int>(source.weights.size()));
  }
  std::vector<int> firsts;
  std::vector<double> weights(sources.size() * taps);
  for (const Filter& source : sources) {
    const int first =
        std::max(source.first_bin + static_cast<int>(source.weights.size()) - taps, 0);
    std::ranges::copy(source.weights,
                      weights.begin() + std::ssize(firsts) * taps + (source.first_bin - first));
    firsts.push_back(first);
  }
  return [&builder, gradient, taps, first_table = builder.table(firsts),
          weight_table = builder.table(weights)](Int frame, Int bin) {
    const Int first = first_table[bin].named("first_source");
    const auto add = [&](Int tap, Float sum) {
      return fma(gradient(frame, first + tap).re, weight_table[bin * taps + tap], sum);
    };
    // Triangles overlap in pairs.
    if (taps <= 2) {
      return Complex{taps == 1 ? add(0, 0) : add(1, add(0, 0)), 0};
    }
    const Mutable<float> sum = builder.variable<float>("gain", 0);
    builder.loop("tap", 0, taps, 1, [&](Int tap) { sum.set(add(tap, sum.get())); });
    return Complex{sum.get(), 0};
  };
}

inline void fuse(Flow& flow, const stage::PowerGradient& gradient) {
  flow.map([&power = gradient.power, gain = gains_of(flow, gradient)](const Complex& z, Int frame,
                                                                      Int bin) {
    Float factor = gain(frame, bin).re;
    if (power.exponent != 2 || power.floor > 0) {
      const Float base = squared_magnitude(z, literal(power.epsilon)).named("base");
      const Float slope =
          power.exponent == 1 ? rsqrt(base) : power_of(base, power.exponent / 2) / base;
      const double least = std::max<double>(power.floor, std::numeric_limits<float>::min());
      factor = select(base < literal(least), Float(0), factor * slope);
    }
    factor = factor.named("factor");
    return Complex{z.re * factor, z.im * factor};
  });
}

}  // namespace hopsize::gpu
