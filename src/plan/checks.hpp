#pragma once

// The rules that most numeric options follow. NaN fails each of them.

#include <cmath>
#include <string_view>
#include <type_traits>

#include "base/message.hpp"
#include "plan/option_limits.hpp"

namespace hopsize::detail {

template <class T>
void require_between(std::string_view option, T value, std::type_identity_t<T> lowest,
                     std::type_identity_t<T> highest) {
  require(value >= lowest && value <= highest, option, "=", value, " must be from ", lowest, " to ",
          highest);
}

inline void require_finite(std::string_view option, double value) {
  require(std::abs(value) <= kMaxReal, option, "=", value, " must be finite and at most ", kMaxReal,
          " in size");
}

inline void require_not_negative(std::string_view option, double value) {
  require_finite(option, value);
  require(value >= 0, option, "=", value, " must not be negative");
}

inline void require_positive(std::string_view option, double value) {
  require_finite(option, value);
  require(value > 0, option, "=", value, " must be positive");
}

}  // namespace hopsize::detail
