#pragma once

#include <algorithm>
#include <limits>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline Numbers numbers(const stage::Logarithm& log) {
  // The hardware may read a subnormal number as zero.
  return {{"log_epsilon", log.epsilon},
          {"log_floor", std::max<double>(log.floor, std::numeric_limits<float>::min())},
          {"log_scale", log.scale},
          {"log_offset", log.offset}};
}

inline void fuse(Flow& flow, const stage::Logarithm& log) {
  const Float epsilon = flow.number("log_epsilon", log.epsilon);
  const Float floor = flow.number("log_floor", log.floor);
  const Float scale = flow.number("log_scale", log.scale);
  const Float offset = flow.number("log_offset", log.offset);
  const bool is_signed = flow.values.may_be_negative || flow.fusion.takes_numbers;
  flow.map([=, &log, &builder = flow.builder](const Complex& z, Int, Int) {
    explain(z, "The logarithm of each value, above its floor, scaled and shifted");
    // A literal logarithm would be the host's, and perhaps not finite.
    Float x = (z.re.is_literal() ? builder.variable("empty", z.re).get() : z.re) + epsilon;
    if (is_signed) {
      x = at_least(x, floor);
    } else if (log.floor > log.epsilon) {
      x = unsigned_at_least(x, floor);
    }
    return Complex{fma(log2(x), scale, offset).named("level"), 0};
  });
}

inline void fuse(Flow& flow, const stage::LogarithmGradient& log) {
  flow.map([&log, gradient = flow.second()](const Complex& z, Int frame, Int value) {
    const Float x = z.re + literal(log.epsilon);
    const Float slope = gradient(frame, value).re * literal(log.slope) / x;
    return Complex{select(x < literal(log.floor), Float(0), slope), 0};
  });
}

}  // namespace hopsize::gpu
