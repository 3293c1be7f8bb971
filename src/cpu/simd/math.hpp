#pragma once

// Elementary functions: a range reduction, then a Taylor series that reaches the type's precision.

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

template <class T, std::size_t kTerms>
HWY_INLINE Vector<T> polynomial(Vector<T> x, const std::array<T, kTerms>& rising) {
  Vector<T> sum = splat(rising.back());
  for (std::size_t term = kTerms - 1; term > 0; --term) {
    sum = hn::MulAdd(sum, x, splat(rising[term - 1]));
  }
  return sum;
}

/// log2((1 + s) / (1 - s)) / s, in powers of s^2.
template <class T>
inline constexpr auto kLog2Series = [] {
  std::array<T, sizeof(T) == 4 ? 5 : 11> terms = {};
  for (std::size_t n = 0; n < terms.size(); ++n) {
    terms[n] = static_cast<T>(2 * std::numbers::log2e / static_cast<double>(2 * n + 1));
  }
  return terms;
}();

/// A logarithm is whole + ratio * series, in parts so that the small one keeps its precision.
template <class T>
struct Octaves {
  Vector<T> whole;
  Vector<T> ratio;
  Vector<T> series;
};

/// For finite x > 0, which must also be normal unless kSubnormal.
template <class T, bool kSubnormal>
HWY_INLINE Octaves<T> log2_parts(Vector<T> x) {
  using Bits = hwy::MakeSigned<T>;
  constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  if constexpr (kSubnormal) {
    const auto tiny = hn::Lt(x, splat(std::numeric_limits<T>::min()));
    const Octaves<T> parts =
        log2_parts<T, false>(hn::IfThenElse(tiny, hn::Mul(x, splat<T>(0x1p64)), x));
    return {hn::Sub(parts.whole, hn::IfThenElseZero(tiny, splat<T>(64))), parts.ratio,
            parts.series};
  } else {
    constexpr auto kRootHalf = std::bit_cast<Bits>(std::numbers::sqrt2_v<T> / 2);
    const auto bits = hn::BitCast(Tag<Bits>(), x);
    const auto exponent = hn::ShiftRight<kMantissa>(hn::Sub(bits, splat(kRootHalf)));
    const auto mantissa = hn::BitCast(Tag<T>(), hn::Sub(bits, hn::ShiftLeft<kMantissa>(exponent)));
    const auto s = hn::Div(hn::Sub(mantissa, splat<T>(1)), hn::Add(mantissa, splat<T>(1)));
    return {hn::ConvertTo(Tag<T>(), exponent), s, polynomial(hn::Mul(s, s), kLog2Series<T>)};
  }
}

/// For x >= 0 or NaN. Without kSubnormal, x must be at least the smallest normal number.
template <class T, bool kSubnormal>
HWY_INLINE Vector<T> log2(Vector<T> x) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const Octaves<T> parts = log2_parts<T, kSubnormal>(x);
  Vector<T> result = hn::MulAdd(parts.ratio, parts.series, parts.whole);
  if constexpr (kSubnormal) {
    result = hn::IfThenElse(hn::Eq(x, zero<T>()), splat(-kInfinity), result);
  }
  return hn::IfThenElse(hn::Lt(x, splat(kInfinity)), result, x);
}

/// Added to a float below 2^22, this leaves the nearest integer in the low bits.
inline constexpr float kRounder = 0x1.8p23F;

HWY_INLINE Vector<float> nearest(Vector<float> x) {
  return hn::Sub(hn::Add(x, splat(kRounder)), splat(kRounder));
}

/// 2^whole * e^rest, for |rest| up to about ln(2) / 2.
HWY_INLINE Vector<float> scaled_exp(Vector<float> whole, Vector<float> rest) {
  constexpr std::array kSeries = {1.F,      1.F,       1.F / 2,   1.F / 6,
                                  1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040};
  const auto power_of_two = [](Vector<float> n) HOPSIZE_LAMBDA {
    const auto bits = hn::BitCast(Tag<std::int32_t>(), hn::Add(n, splat(kRounder + 127)));
    return hn::BitCast(Tag<float>(), hn::ShiftLeft<23>(bits));
  };
  // Two factors overflow and underflow as the true value would.
  const Vector<float> bounded = hn::Min(hn::Max(whole, splat(-250.F)), splat(250.F));
  const Vector<float> half = nearest(hn::Mul(bounded, splat(0.5F)));
  return hn::Mul(hn::Mul(polynomial(rest, kSeries), power_of_two(half)),
                 power_of_two(hn::Sub(bounded, half)));
}

/// A constant whose `high` part is short enough for its products with small integers to be exact.
struct SplitConstant {
  float high;
  float low;

  constexpr explicit SplitConstant(double value)
      : high(std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) &
                                  0xFFFFF000)),
        low(static_cast<float>(value - high)) {}
};

HWY_INLINE Vector<float> exp(Vector<float> x) {
  constexpr SplitConstant kLn2(std::numbers::ln2);
  x = at_least(hn::IfThenElse(hn::Gt(x, splat(128.F)), splat(128.F), x), splat(-128.F));
  const Vector<float> whole = nearest(hn::Mul(x, splat(std::numbers::log2e_v<float>)));
  const Vector<float> rest = hn::NegMulAdd(whole, splat(kLn2.high), x);
  return scaled_exp(whole, hn::NegMulAdd(whole, splat(kLn2.low), rest));
}

/// For x >= 0 or NaN, and a positive exponent.
HWY_INLINE Vector<float> pow(Vector<float> x, const SplitConstant& exponent) {
  const Octaves<float> parts = log2_parts<float, true>(x);
  const Vector<float> large = hn::Mul(parts.whole, splat(exponent.high));
  const Vector<float> small =
      hn::MulAdd(hn::Mul(parts.ratio, parts.series), splat(exponent.high + exponent.low),
                 hn::Mul(parts.whole, splat(exponent.low)));
  const Vector<float> whole = nearest(hn::Add(large, small));
  const Vector<float> fraction = hn::Add(hn::Sub(large, whole), small);
  const auto ordinary = hn::And(hn::Gt(x, zero<float>()), hn::IsFinite(x));
  return hn::IfThenElse(ordinary,
                        scaled_exp(whole, hn::Mul(fraction, splat(std::numbers::ln2_v<float>))), x);
}

/// Up to this angle `unit_circle` removes whole turns without loss.
inline constexpr float kLargestAngle = kHasFma ? 0x1p19F : 0x1p12F;

/// The cosine and the sine.
HWY_INLINE Complex<float> unit_circle(Vector<float> angle) {
  constexpr std::array kSine = {1.F, -1.F / 6, 1.F / 120, -1.F / 5040, 1.F / 362880};
  constexpr std::array kCosine = {1.F, -1.F / 2, 1.F / 24, -1.F / 720, 1.F / 40320};
  constexpr double kQuarter = std::numbers::pi / 2;
  // A fused product is exact whatever the length of its factors.
  constexpr float kHigh = kHasFma ? static_cast<float>(kQuarter) : SplitConstant(kQuarter).high;
  constexpr SplitConstant kRest(kQuarter - kHigh);

  const Vector<float> shifted = hn::MulAdd(angle, splat<float>(1 / kQuarter), splat(kRounder));
  const Vector<float> quarters = hn::Sub(shifted, splat(kRounder));
  Vector<float> x = hn::NegMulAdd(quarters, splat(kHigh), angle);
  x = hn::NegMulAdd(quarters, splat(kRest.high), x);
  x = hn::NegMulAdd(quarters, splat(kRest.low), x);
  const Vector<float> square = hn::Mul(x, x);
  const Vector<float> sine = hn::Mul(x, polynomial(square, kSine));
  const Vector<float> cosine = polynomial(square, kCosine);

  const auto turn = hn::BitCast(Tag<std::int32_t>(), shifted);
  const auto odd = hn::RebindMask(Tag<float>(), hn::TestBit(turn, splat<std::int32_t>(1)));
  const Vector<float> sign =
      hn::And(hn::BitCast(Tag<float>(), hn::ShiftLeft<30>(turn)), splat(-0.F));
  return {hn::Xor(hn::IfThenElse(odd, hn::Neg(sine), cosine), sign),
          hn::Xor(hn::IfThenElse(odd, cosine, sine), sign)};
}

HOPSIZE_SIMD_END
