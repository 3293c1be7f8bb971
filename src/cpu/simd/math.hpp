#pragma once

// Elementary functions: a range reduction, then a polynomial that reaches the type's precision.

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

/// For x >= 0 or NaN. With 16 floats, Intel's instruction takes four times as long as refining an
/// estimate, which is then within 0.51 ulp.
template <class V>
HWY_INLINE V square_root(V x) {
  if constexpr (sizeof(V) == 64 && sizeof(hn::TFromV<V>) == 4) {
    const V estimate = at_most(hn::ApproximateReciprocalSqrt(x), splat(0x1p100F));
    const V root = hn::Mul(x, estimate);
    const V refined =
        hn::MulAdd(hn::NegMulAdd(root, root, x), hn::Mul(estimate, splat(0.5F)), root);
    return hn::IfThenElse(hn::Lt(x, splat(std::numeric_limits<float>::infinity())), refined, x);
  } else {
    return hn::Sqrt(x);
  }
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

/// Within a factor of 2 of the normal numbers' ends, it gives 0 or infinity.
HWY_INLINE Vector<float> exp(Vector<float> x) {
  constexpr std::array kLeastError = {1.F,           1.F,           0.499999934F, 0.166665201F,
                                      0.0416683942F, 0.0083687805F, 0.0013814467F};
  constexpr SplitConstant kLn2(std::numbers::ln2);
  x = at_least(at_most(x, splat(89.F)), splat(-88.F));
  // The low bits of this are the exponent field of the nearest power of two.
  const Vector<float> shifted =
      hn::MulAdd(x, splat(std::numbers::log2e_v<float>), splat(kRounder + 127));
  const Vector<float> whole = hn::Sub(shifted, splat(kRounder + 127));
  const Vector<float> rest =
      hn::NegMulAdd(whole, splat(kLn2.low), hn::NegMulAdd(whole, splat(kLn2.high), x));
  const auto power = hn::ShiftLeft<23>(hn::BitCast(Tag<std::int32_t>(), shifted));
  return hn::Mul(polynomial(rest, kLeastError), hn::BitCast(Tag<float>(), power));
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

/// Up to this angle `polar` removes whole turns without loss.
inline constexpr float kLargestAngle = kHasFma ? 0x1p19F : 0x1p12F;

HWY_INLINE Complex<float> polar(Vector<float> magnitude, Vector<float> angle) {
  // These have the least error within a quarter turn of 0.
  constexpr std::array kSine = {1.F, -0.166666536F, 0.00833293479F, -0.000198008493F,
                                2.58772202e-06F};
  constexpr std::array kCosine = {
      1.F, -0.5F, 0.0416666313F, -0.00138882767F, 2.47552728e-05F, -2.59596447e-07F};
  constexpr double kHalfTurn = std::numbers::pi;

  const Vector<float> shifted = hn::MulAdd(angle, splat<float>(1 / kHalfTurn), splat(kRounder));
  const Vector<float> halves = hn::Sub(shifted, splat(kRounder));
  // A fused product is exact whatever the length of its factors.
  constexpr float kHigh = kHasFma ? static_cast<float>(kHalfTurn) : SplitConstant(kHalfTurn).high;
  constexpr SplitConstant kRest(kHalfTurn - kHigh);
  Vector<float> x = hn::NegMulAdd(halves, splat(kHigh), angle);
  if constexpr (kHasFma) {
    x = hn::NegMulAdd(halves, splat<float>(kHalfTurn - kHigh), x);
  } else {
    x = hn::NegMulAdd(halves, splat(kRest.low), hn::NegMulAdd(halves, splat(kRest.high), x));
  }
  const auto sign = hn::ShiftLeft<31>(hn::BitCast(Tag<std::int32_t>(), shifted));
  const Vector<float> length = hn::Xor(magnitude, hn::BitCast(Tag<float>(), sign));
  const Vector<float> square = hn::Mul(x, x);
  return {hn::Mul(length, polynomial(square, kCosine)),
          hn::Mul(hn::Mul(length, x), polynomial(square, kSine))};
}

HOPSIZE_SIMD_END
