#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/types.hpp"
#include "cpu/simd.hpp"
#include "hopsize/view.hpp"

namespace hopsize::cpu {

/// The scalars in an element.
constexpr int parts_of(DataType type) { return detail::is_complex(type) ? 2 : 1; }

/// Whether an array's scalars are T, so that the loops can use it in place.
template <class T>
constexpr bool holds(DataType type) {
  return size_of(type) == static_cast<int>(sizeof(T)) * parts_of(type);
}

/// The address of an element, as a pointer to T.
template <class T = void, class Pointer>
auto* element(const BasicView<Pointer>& array, std::int64_t i, std::int64_t j, std::int64_t k) {
  constexpr bool kConst = std::is_same_v<Pointer, const void*>;
  const std::int64_t index = i * array.strides[0] + j * array.strides[1] + k * array.strides[2];
  const Pointer address =
      static_cast<std::conditional_t<kConst, const std::byte, std::byte>*>(array.data) +
      (array.byte_offset + index * size_of(array.type));
  return static_cast<std::conditional_t<kConst, const T, T>*>(address);
}

/// A run for each of the first `count` lanes, `stride` scalars after the one before. Other lanes
/// repeat the first.
template <class T>
std::array<T*, kMaxLanes> runs_from(T* first, std::ptrdiff_t stride, int count) {
  std::array<T*, kMaxLanes> runs;
  for (int lane = 0; lane < kMaxLanes; ++lane) {
    runs[lane] = first + (lane < count ? lane : 0) * stride;
  }
  return runs;
}

}  // namespace hopsize::cpu
