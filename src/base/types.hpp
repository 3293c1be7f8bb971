#pragma once

#include "hopsize/view.hpp"

namespace hopsize::detail {

constexpr bool is_complex(DataType type) {
  return type == DataType::complex64 || type == DataType::complex128;
}

constexpr bool is_double(DataType type) {
  return type == DataType::float64 || type == DataType::complex128;
}

/// The real type that input of this type is computed in.
constexpr DataType computed_type(DataType input) {
  return is_double(input) ? DataType::float64 : DataType::float32;
}

constexpr DataType complex_type(DataType input) {
  return is_double(input) ? DataType::complex128 : DataType::complex64;
}

}  // namespace hopsize::detail
