#pragma once

#include <concepts>
#include <type_traits>

namespace hopsize::detail {

/// The divisor is positive; the dividend may have either sign.
template <std::integral T>
constexpr T floor_div(T dividend, std::type_identity_t<T> divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

template <std::integral T>
constexpr T ceil_div(T dividend, std::type_identity_t<T> divisor) {
  return floor_div<T>(dividend + divisor - 1, divisor);
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace hopsize::detail
