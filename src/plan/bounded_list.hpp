#pragma once

#include <array>

namespace hopsize::detail {

/// A list for constant evaluation, where GCC 12 and Clang 14 both mishandle std::vector.
template <class T, int kCapacity>
struct BoundedList {
  int size = 0;
  std::array<T, kCapacity> items = {};

  constexpr void push_back(const T& item) { items.at(size++) = item; }
  constexpr T& operator[](int index) { return items[index]; }
  constexpr const T& operator[](int index) const { return items[index]; }
  constexpr T* begin() { return items.data(); }
  constexpr T* end() { return items.data() + size; }
  [[nodiscard]] constexpr const T* begin() const { return items.data(); }
  [[nodiscard]] constexpr const T* end() const { return items.data() + size; }
};

}  // namespace hopsize::detail
