#include "support/array.hpp"

#include <algorithm>
#include <cmath>

namespace hopsize::test {

Samples Array::row(std::int64_t i, std::int64_t j) const {
  Samples samples(shape[2]);
  for (std::int64_t k = 0; k < shape[2]; ++k) {
    samples[k] = at(i, j, k).real();
  }
  return samples;
}

Array from_rows(const Table& rows) {
  std::int64_t longest = 0;
  for (const Samples& row : rows) {
    longest = std::max<std::int64_t>(longest, std::ssize(row));
  }
  Array array{{1, std::ssize(rows), longest}};
  std::ranges::fill(array.values, std::nan(""));
  for (std::int64_t j = 0; j < array.shape[1]; ++j) {
    std::ranges::copy(rows[j], array.values.begin() + j * longest);
  }
  return array;
}

Array part(const Array& array, const Shape& origin, const Shape& shape) {
  Array result{shape};
  for (std::int64_t i = 0; i < shape[0]; ++i) {
    for (std::int64_t j = 0; j < shape[1]; ++j) {
      for (std::int64_t k = 0; k < shape[2]; ++k) {
        result.at(i, j, k) = array.at(origin[0] + i, origin[1] + j, origin[2] + k);
      }
    }
  }
  return result;
}

Array slab(const Array& array, std::int64_t index) {
  return part(array, {index, 0, 0}, {1, array.shape[1], array.shape[2]});
}

Array transposed(const Array& array) {
  Array result{{array.shape[0], array.shape[2], array.shape[1]}};
  for (std::int64_t i = 0; i < array.shape[0]; ++i) {
    for (std::int64_t j = 0; j < array.shape[1]; ++j) {
      for (std::int64_t k = 0; k < array.shape[2]; ++k) {
        result.at(i, k, j) = array.at(i, j, k);
      }
    }
  }
  return result;
}

}  // namespace hopsize::test
