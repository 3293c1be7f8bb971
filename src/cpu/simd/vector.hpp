#pragma once

// The only file that knows Highway's per-target macros. The build compiles this folder once for
// each target, with HOPSIZE_TARGET as the name of a namespace of its own. The instruction set is
// switched on between BEGIN and END alone, so that shared inline functions stay portable.

#include <hwy/highway.h>

#include "base/system.hpp"
#include "cpu/simd.hpp"

#define HOPSIZE_SIMD_BEGIN \
  HWY_BEFORE_NAMESPACE();  \
  namespace hopsize::cpu::HOPSIZE_TARGET {
#define HOPSIZE_SIMD_END \
  }                      \
  HWY_AFTER_NAMESPACE();

/// Goes after the parameters of a lambda that handles vectors.
#define HOPSIZE_LAMBDA HWY_ATTR HOPSIZE_INLINE_LAMBDA

/// The scalar target has no shuffles at all.
#define HOPSIZE_HAS_VECTORS (HWY_TARGET != HWY_SCALAR)
/// Elsewhere Highway's float16 conversions may truncate, or lose infinities.
#define HOPSIZE_HAS_FLOAT16 (HWY_TARGET <= HWY_AVX2 || (HWY_ARCH_ARM_A64 && HWY_NATIVE_FMA))

HOPSIZE_SIMD_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::int64_t kTargetId = HWY_TARGET;
inline constexpr int kRegisters = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;
inline constexpr bool kHasFma = HWY_NATIVE_FMA != 0;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Tag<T>());
/// Moving frames into lanes is dear there, and only there do the loops that spare it repay their
/// code.
template <class T>
inline constexpr bool kHasWideFloats = sizeof(T) == 4 && kLanes<T> >= 8;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vector<T> zero() {
  return hn::Zero(Tag<T>());
}

template <class T>
HWY_INLINE Vector<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vector<T> value, T* to) {
  hn::StoreU(value, Tag<T>(), to);
}

/// max(x, lowest), where a NaN in x stays a NaN on every target.
template <class V>
HWY_INLINE V at_least(V x, V lowest) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  // This instruction returns its second operand unless the first is greater.
  return hn::Max(lowest, x);
#else
  return hn::IfThenElse(hn::Lt(x, lowest), lowest, x);
#endif
}

template <class V>
HWY_INLINE V at_most(V x, V highest) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(highest, x);
#else
  return hn::IfThenElse(hn::Gt(x, highest), highest, x);
#endif
}

template <class T>
struct Complex {
  Vector<T> re;
  Vector<T> im;
};

/// From vectors that are real and imaginary in turn.
template <class T>
HWY_INLINE Complex<T> load_complex(const T* parts, std::ptrdiff_t index) {
  return {load(parts + 2 * index * kLanes<T>), load(parts + (2 * index + 1) * kLanes<T>)};
}

/// From scalars that are real and imaginary in turn.
template <class T>
HWY_INLINE Complex<T> load_pairs(const T* pairs) {
  // Complex's implicit constructor lacks the instruction set, which NEON's vectors need.
  Vector<T> re;
  Vector<T> im;
  hn::LoadInterleaved2(Tag<T>(), pairs, re, im);
  return {re, im};
}

template <class T>
HWY_INLINE Complex<T> times(const Complex<T>& x, const Complex<T>& y) {
  return {hn::NegMulAdd(x.im, y.im, hn::Mul(x.re, y.re)),
          hn::MulAdd(x.re, y.im, hn::Mul(x.im, y.re))};
}

/// `factor` points to a real and an imaginary part.
template <class T>
HWY_INLINE Complex<T> times(const Complex<T>& x, const T* factor) {
  return times(x, Complex<T>{splat(factor[0]), splat(factor[1])});
}

template <class T>
HWY_INLINE Vector<T> norm(const Complex<T>& x) {
  return hn::MulAdd(x.re, x.re, hn::Mul(x.im, x.im));
}

template <class T>
Radices<T> make_radices();

HOPSIZE_SIMD_END
