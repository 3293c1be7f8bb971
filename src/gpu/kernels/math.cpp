#include "gpu/kernels/math.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace hopsize::gpu {
namespace {

using ir::bitcast;
using ir::convert;

constexpr std::uint32_t kSignBit = 0x80000000;
constexpr std::uint32_t kInfinityBits = 0x7f800000;

Float nearest_integer(Float x, double factor) { return floor(fma(x, literal(factor), 0.5F)); }

/// x - multiple * unit. The unit is cut into short parts whose products are exact even on a
/// device that does not fuse them.
Float reduce(Float x, Float multiple, double unit, std::initializer_list<int> fraction_bits) {
  for (const int bits : fraction_bits) {
    const double part = std::ldexp(std::floor(std::ldexp(unit, bits)), -bits);
    x = fma(multiple, literal(-part), x);
    unit -= part;
  }
  return fma(multiple, literal(-unit), x);
}

Float horner(Float x, std::initializer_list<double> falling_coefficients) {
  Float sum = 0;
  for (const double coefficient : falling_coefficients) {
    sum = fma(sum, x, literal(coefficient));
  }
  return sum;
}

}  // namespace

Float opaque(Float x) { return bitcast<float>(min(bitcast<std::uint32_t>(x), ~1U)); }

Bool is_nan(Float x) { return (bitcast<std::uint32_t>(x) & ~kSignBit) > kInfinityBits; }

Float at_least(Float x, Float floor) { return select(is_nan(x), x, max(x, floor)); }

Float unsigned_at_least(Float x, Float floor) {
  return bitcast<float>(max(bitcast<std::uint32_t>(x), bitcast<std::uint32_t>(floor)));
}

UInt order_key(Float x) {
  const UInt sign_mask = bitcast<std::uint32_t>(bitcast<int>(x) >> 31);
  return bitcast<std::uint32_t>(x) ^ (sign_mask | kSignBit);
}

Float from_order_key(UInt key) {
  return bitcast<float>(key ^ select(key >= kSignBit, UInt(kSignBit), ~0U));
}

Float power_of(Float x, double exponent) {
  if (exponent == 1 || exponent == 2) {
    return exponent == 1 ? x : x * x;
  }
  if (exponent == 0.5 || exponent == 1.5) {
    return exponent == 0.5 ? sqrt(x) : x * sqrt(x);
  }
  // exp2(exponent * log2(x)) would lose the bits that the logarithm's integer part takes up.
  const Int bits = bitcast<int>(x);
  const Int octave = (bits - std::bit_cast<int>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const Float mantissa = bitcast<float>(bits - octave * (1 << 23));
  const double coarse = std::round(exponent * 1024) / 1024;
  const Float scaled_octave = convert<float>(octave) * literal(coarse);
  const Float whole = floor(scaled_octave);
  const Float rest = fma(convert<float>(octave), literal(exponent - coarse), scaled_octave - whole);
  const Float result = exp2(fma(log2(mantissa), literal(exponent), rest)) * exp2(whole);
  const UInt magnitude = bitcast<std::uint32_t>(x);
  const Bool is_tiny = magnitude < std::bit_cast<std::uint32_t>(std::numeric_limits<float>::min());
  return select(magnitude >= kInfinityBits, x, select(is_tiny, Float(0), result));
}

Float exponential(Float x) {
  const Float bounded = at_least(x, -120);
  const Float octave = nearest_integer(bounded, std::numbers::log2e);
  const Float rest = reduce(bounded, octave, std::numbers::ln2, {12});
  return exp2(rest * std::numbers::log2e_v<float>) * exp2(octave);
}

Complex unit_phasor(Float angle) {
  const Float quarter_turns = nearest_integer(angle, 2 / std::numbers::pi);
  const Float rest = reduce(angle, quarter_turns, std::numbers::pi / 2, {7, 20});
  const Float square = rest * rest;
  const Float sine =
      fma(horner(square, {1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6}), square * rest, rest);
  const Float cosine = horner(square, {1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2, 1});
  const UInt quadrant = bitcast<std::uint32_t>(convert<int>(quarter_turns));
  const Bool upright = equal(quadrant & 1, 0);
  const auto negated_from_half_turn = [](Float x, UInt turns) {
    return bitcast<float>(bitcast<std::uint32_t>(x) ^ ((turns << 30) & kSignBit));
  };
  return {negated_from_half_turn(select(upright, cosine, sine), quadrant + 1),
          negated_from_half_turn(select(upright, sine, cosine), quadrant)};
}

Float sum_of(std::span<const Float> terms) {
  if (terms.size() <= 1) {
    return terms.empty() ? Float(0) : terms[0];
  }
  const Float first_half = sum_of(terms.first(terms.size() / 2));
  return first_half + sum_of(terms.subspan(terms.size() / 2));
}

RunningSum::RunningSum(Builder& builder)
    : sum_(builder.variable<float>("sum", 0)), excess_(builder.variable<float>("excess", 0)) {}

void RunningSum::add(Float term) const {
  const Float corrected = opaque(term - excess_.get());
  const Float before = sum_.get();
  const Float after = opaque(before + corrected);
  // An infinite sum has no rounding error to carry, and must not become NaN.
  const Float excess = opaque(after - before) - corrected;
  excess_.set(select(is_nan(excess), Float(0), excess));
  sum_.set(after);
}

}  // namespace hopsize::gpu
