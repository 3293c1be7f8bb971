#pragma once

// Functions that GPU APIs lack, or allow to be too inexact.

#include "gpu/ir/builder.hpp"

namespace hopsize::gpu {

using ir::Bool;
using ir::Builder;
using ir::Float;
using ir::Int;
using ir::Mutable;
using ir::UInt;
using Floats = ir::Memory<float>;

struct Complex {
  Float re;
  Float im;
};

inline Float literal(double value) { return static_cast<float>(value); }
/// Says what is about to be done with values such as `z`.
inline void explain(const Complex& z, const char* text) {
  if (Builder* builder = z.re.operand().builder) {
    builder->comment_once(text);
  }
}
inline Complex conjugate(const Complex& z) { return {z.re, -z.im}; }
inline Complex operator*(const Complex& a, const Complex& b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}
inline Float squared_magnitude(const Complex& z, Float epsilon = 0) {
  return fma(z.re, z.re, fma(z.im, z.im, epsilon));
}

/// x, in a form that a shader compiler cannot simplify across: only one NaN's bits change.
Float opaque(Float x);

/// By the bits, since shader compilers may assume that floats are never NaN.
Bool is_nan(Float x);
/// max(x, floor) in which a NaN stays a NaN.
Float at_least(Float x, Float floor);
/// The same in one instruction, for arguments that are not negative.
Float unsigned_at_least(Float x, Float floor);

/// Keys order as their floats do, and 0 lies below them all.
UInt order_key(Float x);
Float from_order_key(UInt key);

/// For x >= 0 and exponent > 0.
Float power_of(Float x, double exponent);
Float exponential(Float x);
/// cos + i sin, accurate for unwrapped phases too.
Complex unit_phasor(Float angle);

/// Pairwise, so that rounding errors grow with the logarithm of the count.
Float sum_of(std::span<const Float> terms);

/// Kahan's sum, for loops of any length.
class RunningSum {
 public:
  explicit RunningSum(Builder& builder);
  void add(Float term) const;
  [[nodiscard]] Float total() const { return sum_.get(); }
  /// What rounding has added to the total. With it, another kernel can go on with the sum.
  [[nodiscard]] Float excess() const { return excess_.get(); }
  void resume(Float total, Float excess) const {
    sum_.set(total);
    excess_.set(excess);
  }

 private:
  Mutable<float> sum_;
  Mutable<float> excess_;
};

}  // namespace hopsize::gpu
