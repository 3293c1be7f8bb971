#include "cpu/row_fft.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/prime_dft.hpp"
#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

/// Large primes first. Of the rest, the largest comes last, where no twiddles compete for its
/// registers.
template <class T>
std::vector<int> pass_sizes(const Simd<T>& simd, int size) {
  std::vector<int> sizes;
  for (const int prime : detail::prime_factors(size)) {
    if (!detail::is_smooth(prime)) {
      sizes.push_back(prime);
      size /= prime;
    }
  }
  std::vector<int> available;
  for (const ComplexRadix<T>& radix : simd.radices.complex) {
    if (radix.size > 1) {
      available.push_back(radix.size);
    }
  }
  const std::vector<int> rest = size == 1 ? std::vector{1} : detail::factorize(size, available);
  sizes.insert(sizes.end(), rest.rbegin(), rest.rend());
  return sizes;
}

}  // namespace

double pass_cost(int radix, bool complex, int registers) {
  const int values = complex ? 2 * radix : radix;
  double arithmetic = 0;
  for (const int prime : detail::prime_factors(radix)) {
    // A larger prime's butterfly is a matrix product, whose operands must all stay at hand.
    arithmetic += prime <= 5 ? std::log2(prime)
                             : prime / (complex && prime > 7 && registers < 32 ? 1.3 : 2.3);
  }
  return 3 + arithmetic + (values > 3 * registers ? 3 : values > registers ? 1 : 0);
}

template <class T>
double RowFft<T>::cost(const Simd<T>& simd, int size) {
  double total = 0;
  for (const int radix : pass_sizes(simd, size)) {
    total += detail::is_smooth(radix) ? pass_cost(radix, true, simd.registers)
                                      : PrimeDft<T>::cost(simd, radix);
  }
  return total;
}

template <class T>
RowFft<T>::RowFft(const Simd<T>& simd, int size)
    : size_(size), lanes_(simd.lanes), bins_(size), ones_(size, 1) {
  int blocks = 1;
  for (const int radix : pass_sizes(simd, size)) {
    Pass pass{.blocks = blocks, .span = size / (blocks * radix)};
    if (detail::is_smooth(radix)) {
      pass.radix = &*std::ranges::find(simd.radices.complex, radix, &ComplexRadix<T>::size);
    } else {
      pass.prime = std::make_shared<PrimeDft<T>>(simd, radix, pass.span * lanes_);
    }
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
void RowFft<T>::run_prime(const Pass& pass, const Split<T>& row) {
  pass.prime->twiddled(row, pass.blocks, pass.span, pass.twiddles.data());
}

template <class T>
Split<T> RowFft<T>::take_row(Scratch& scratch) const {
  T* parts = scratch.take<T>(2 * padded(size_) * lanes_);
  return {parts, parts + padded(size_) * lanes_, lanes_};
}

template class RowFft<float>;
template class RowFft<double>;

}  // namespace hopsize::cpu
