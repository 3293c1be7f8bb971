#include "cpu/row_fft.hpp"

#include <algorithm>
#include <cmath>

#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

/// The largest comes last, where no twiddles compete for its registers.
template <class T>
std::vector<int> pass_sizes(const Simd<T>& simd, int size) {
  if (size == 1) {
    return {1};
  }
  std::vector<int> available;
  for (const ComplexRadix<T>& radix : simd.radices.complex) {
    if (radix.size > 1) {
      available.push_back(radix.size);
    }
  }
  std::vector<int> sizes = detail::factorize(size, available);
  std::ranges::reverse(sizes);
  return sizes;
}

}  // namespace

double pass_cost(int radix, bool complex, int registers) {
  const bool spills = (complex ? 2 * radix : radix) > registers;
  return 3 + std::log2(radix) + (spills ? 1 : 0);
}

template <class T>
double RowFft<T>::cost(const Simd<T>& simd, int size) {
  double total = 0;
  for (const int radix : pass_sizes(simd, size)) {
    total += pass_cost(radix, true, simd.registers);
  }
  return total;
}

template <class T>
RowFft<T>::RowFft(const Simd<T>& simd, int size)
    : size_(size), lanes_(simd.lanes), bins_(size), ones_(size, 1) {
  int blocks = 1;
  for (const int radix : pass_sizes(simd, size)) {
    Pass pass{&*std::ranges::find(simd.radices.complex, radix, &ComplexRadix<T>::size),
              blocks,
              size / (blocks * radix),
              {}};
    for (int index = 0; index < pass.span; ++index) {
      for (int k = 1; k < radix; ++k) {
        append(pass.twiddles, detail::twiddle(index * k, pass.span * radix));
      }
    }
    for (int position = 0; position < size; ++position) {
      bins_[position] += position / pass.span % radix * blocks;
    }
    passes_.push_back(std::move(pass));
    blocks *= radix;
  }
  for (const int bin : bins_) {
    offsets_in_order_.push_back(bin * lanes_);
  }
}

template <class T>
Split<T> RowFft<T>::take_row(Scratch& scratch) const {
  T* parts = scratch.take<T>(2 * padded(size_) * lanes_);
  return {parts, parts + padded(size_) * lanes_, lanes_};
}

template class RowFft<float>;
template class RowFft<double>;

}  // namespace hopsize::cpu
