#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "hopsize/view.hpp"

namespace hopsize::test {

using Complex = std::complex<double>;
using Samples = std::vector<double>;
using Table = std::vector<Samples>;

/// Values of any DataType, held exactly, apart from any layout.
struct Array {
  Shape shape = {};
  std::vector<Complex> values = std::vector<Complex>(element_count(shape));

  Complex& at(std::int64_t i, std::int64_t j, std::int64_t k) {
    return values[(i * shape[1] + j) * shape[2] + k];
  }
  [[nodiscard]] const Complex& at(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return values[(i * shape[1] + j) * shape[2] + k];
  }
  /// The real parts along the last axis.
  [[nodiscard]] Samples row(std::int64_t i, std::int64_t j) const;
};

/// {1, rows, the longest row}. Shorter rows end in NaNs, which nothing may read.
Array from_rows(const Table& rows);
Array part(const Array& array, const Shape& origin, const Shape& shape);
/// One place on the first axis.
Array slab(const Array& array, std::int64_t index);
/// With the last two axes swapped.
Array transposed(const Array& array);

template <class Function>
Array mapped(Array array, const Function& function) {
  for (Complex& value : array.values) {
    value = function(value);
  }
  return array;
}

}  // namespace hopsize::test
