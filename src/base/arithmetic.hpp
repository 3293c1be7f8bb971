#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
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

struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return std::max<std::int64_t>(0, end - begin); }

  /// Stays inside this range even if the two do not meet.
  [[nodiscard]] Range within(const Range& other) const {
    const std::int64_t first = std::clamp(other.begin, begin, std::max(begin, end));
    return {first, std::clamp(other.end, first, std::max(first, end))};
  }
};

}  // namespace hopsize::detail
