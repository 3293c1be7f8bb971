#pragma once

#include <cstddef>

#include "support/array.hpp"

namespace hopsize::test {

/// Rounds to the nearest, ties to even. A real type drops the imaginary part.
void store_element(std::byte* element, DataType type, Complex value);
Complex load_element(const std::byte* element, DataType type);

/// What is left of the values in an array of this type.
Array rounded(const Array& array, DataType type);

}  // namespace hopsize::test
