#pragma once

// Between the type computed in and the types that arrays hold. Narrowing rounds to nearest even.

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

enum class Float16 : std::uint16_t {};
enum class BFloat16 : std::uint16_t {};

HWY_INLINE float widen(float x) { return x; }
HWY_INLINE double widen(double x) { return x; }
HWY_INLINE float widen(std::int16_t x) { return static_cast<float>(x) * 0x1p-15F; }
HWY_INLINE float widen(BFloat16 x) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(x) << 16);
}

HWY_INLINE float widen(Float16 x) {
  const std::uint32_t sign = (static_cast<std::uint32_t>(x) & 0x8000) << 16;
  const std::uint32_t rest = static_cast<std::uint32_t>(x) & 0x7FFF;
  const std::uint32_t bias = rest >= 0x7C00 ? 255 - 31 : 127 - 15;
  const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(rest) * 0x1p-24F);
  return std::bit_cast<float>(sign | (rest < 0x400 ? subnormal : (rest << 13) + (bias << 23)));
}

/// Drops the low bits, rounding to nearest even.
HWY_INLINE std::uint32_t round_off(std::uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

HWY_INLINE void narrow(float x, BFloat16& to) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  to = static_cast<BFloat16>((bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : round_off(bits, 16));
}

HWY_INLINE void narrow(float x, Float16& to) {
  const std::uint32_t sign = std::bit_cast<std::uint32_t>(x) >> 16 & 0x8000;
  const float size = std::abs(x);
  std::uint32_t rest = std::isnan(x) ? 0x7E00 : 0x7C00;
  if (size < 0x1p-14F) {
    // A float near one half has the spacing of float16's subnormals.
    rest = std::bit_cast<std::uint32_t>(size + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
  } else if (size < 0x1p16F) {
    rest = round_off(std::bit_cast<std::uint32_t>(size) - ((127 - 15) << 23), 13);
  }
  to = static_cast<Float16>(sign | rest);
}

template <class T, std::floating_point To>
HWY_INLINE void narrow(T x, To& to) {
  to = static_cast<To>(x);
}

/// Rounds to an odd float first, so that rounding twice does not invent a tie.
template <class Half>
requires std::is_enum_v<Half> HWY_INLINE void narrow(double x, Half& to) {
  const auto nearest = static_cast<float>(x);
  const std::uint32_t truncated =
      std::bit_cast<std::uint32_t>(nearest) - (std::abs(nearest) > std::abs(x) ? 1 : 0);
  narrow(std::bit_cast<float>(truncated | (nearest == x ? 0 : 1)), to);
}

template <class T, class From>
void read_as(const void* source, std::ptrdiff_t stride, std::int64_t count, T* to) {
  const auto* from = static_cast<const From*>(source);
  std::int64_t index = 0;
  // One part of complex samples, or one of two channels. With a known stride the loop vectorizes.
  if (std::is_same_v<From, T> && stride == 2) {
    for (; index < count; ++index) {
      to[index] = static_cast<T>(widen(from[index * 2]));
    }
    return;
  }
  if (stride != 1) {
    for (; index < count; ++index) {
      to[index] = static_cast<T>(widen(from[index * stride]));
    }
    return;
  }
#if HOPSIZE_HAS_FLOAT16
  if constexpr (std::is_same_v<From, Float16> && std::is_same_v<T, float>) {
    const hn::Rebind<hwy::float16_t, Tag<T>> halves;
    for (; index + kLanes<T> <= count; index += kLanes<T>) {
      const auto values = hn::LoadU(halves, static_cast<const hwy::float16_t*>(source) + index);
      store(hn::PromoteTo(Tag<T>(), values), to + index);
    }
  }
#endif
  for (; index < count; ++index) {
    to[index] = static_cast<T>(widen(from[index]));
  }
}

template <class T>
void read(const void* from, DataType type, std::ptrdiff_t stride, std::int64_t count, T* to) {
  switch (type) {
    case DataType::float16:
      return read_as<T, Float16>(from, stride, count, to);
    case DataType::bfloat16:
      return read_as<T, BFloat16>(from, stride, count, to);
    case DataType::int16:
      return read_as<T, std::int16_t>(from, stride, count, to);
    case DataType::float32:
    case DataType::complex64:
      return read_as<T, float>(from, stride, count, to);
    case DataType::float64:
    case DataType::complex128:
      return read_as<T, double>(from, stride, count, to);
  }
}

template <class T, class To>
void write_as(const T* from, const Block block, void* target) {
  auto* to = static_cast<To*>(target);
  if constexpr (std::is_same_v<To, T>) {
    if (block.count == kLanes<T>) {
      HWY_UNROLL(4)
      for (std::int64_t row = 0; row < block.rows; ++row) {
        store(load(from + row * block.from_stride), to + row * block.to_stride);
      }
      return;
    }
  }
  for (std::int64_t row = 0; row < block.rows; ++row) {
    std::int64_t index = 0;
    if constexpr (std::is_same_v<To, T>) {
      for (; index + kLanes<T> <= block.count; index += kLanes<T>) {
        store(load(from + index), to + index);
      }
    }
#if HOPSIZE_HAS_FLOAT16
    if constexpr (std::is_same_v<To, Float16> && std::is_same_v<T, float>) {
      const hn::Rebind<hwy::float16_t, Tag<T>> halves;
      for (; index + kLanes<T> <= block.count; index += kLanes<T>) {
        hn::StoreU(hn::DemoteTo(halves, load(from + index)), halves,
                   reinterpret_cast<hwy::float16_t*>(to + index));
      }
    }
#endif
    for (; index < block.count; ++index) {
      narrow(from[index], to[index]);
    }
    from += block.from_stride;
    to += block.to_stride;
  }
}

template <class T>
void write(const T* from, const Block& block, DataType type, void* to) {
  switch (type) {
    case DataType::float16:
      return write_as<T, Float16>(from, block, to);
    case DataType::bfloat16:
      return write_as<T, BFloat16>(from, block, to);
    case DataType::float32:
    case DataType::complex64:
      return write_as<T, float>(from, block, to);
    default:
      return write_as<T, T>(from, block, to);
  }
}

template <class T>
void stream(const T* from, const Block& runs, T* to) {
  constexpr std::int64_t kLine = 64 / sizeof(T);
  const Block block = runs;
  for (std::int64_t row = 0; row < block.rows; ++row) {
    const std::int64_t head =
        std::min<std::int64_t>(block.count, -reinterpret_cast<std::uintptr_t>(to) % 64 / sizeof(T));
    const std::int64_t tail = block.count - (block.count - head) % kLine;
    for (std::int64_t index = head; index < tail; index += kLanes<T>) {
      hn::Stream(load(from + index), Tag<T>(), to + index);
    }
    std::copy(from, from + head, to);
    std::copy(from + tail, from + block.count, to + tail);
    from += block.from_stride;
    to += block.to_stride;
  }
  hwy::FlushStream();
}

HOPSIZE_SIMD_END
