#include "cpu/prime_dft.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "plan/factorization.hpp"

namespace hopsize::cpu {
namespace {

int rader_length(int prime) {
  return detail::is_smooth(prime - 1) ? prime - 1 : detail::bluestein_length(prime - 1, prime - 1);
}

}  // namespace

template <class T>
PrimeDft<T>::PrimeDft(const Simd<T>& simd, int prime, int stride)
    : simd_(simd), prime_(prime), fft_(simd, rader_length(prime)), ones_(fft_.size(), 1) {
  const std::vector<int> powers = detail::generator_powers(prime);
  const int cycle = prime - 1;
  const auto backwards = [&](int lag) { return powers[(cycle - lag) % cycle]; };
  for (const int power : powers) {
    sources_.push_back(power * stride);
  }
  for (const int result : fft_.bins()) {
    targets_.push_back(result < cycle ? backwards(result) * stride : 0);
  }
  const auto root = [&](int lag) { return detail::twiddle(backwards(lag), prime); };
  for (const std::complex<double>& factor : detail::response_of(root, cycle, cycle, fft_.size())) {
    append(response_, factor);
  }
}

template <class T>
double PrimeDft<T>::cost(const Simd<T>& simd, int prime) {
  const int length = rader_length(prime);
  return (length * (2 * RowFft<T>::cost(simd, length) + 6) + 150) / prime + 3;
}

template <class T>
void PrimeDft<T>::transform(const Split<T>& values, const Split<T>& row,
                            const Split<T>& spectrum) const {
  const int lanes = simd_.lanes;
  simd_.collect(values, sources_.data(), ones_.data(), prime_ - 1, row);
  for (T* part : {row.re, row.im}) {
    std::fill(part + (prime_ - 1) * lanes, part + fft_.size() * lanes, 0);
  }
  fft_.run(row, spectrum);
  simd_.modulate(spectrum, response_.data(), fft_.size(), row);
  // Value 0 adds to every result, and the sum of all others to it.
  for (const Split<T>& first : {row, spectrum}) {
    std::transform(values.re, values.re + lanes, first.re, first.re, std::plus{});
    std::transform(values.im, values.im + lanes, first.im, first.im, std::plus{});
  }
  fft_.run(row.swapped(), Destination<T>{values.im, values.re, targets_.data(), ones_.data()});
  std::copy_n(spectrum.re, lanes, values.re);
  std::copy_n(spectrum.im, lanes, values.im);
}

template <class T>
void PrimeDft<T>::twiddled(const Split<T>& row, int blocks, int span, const T* twiddles) const {
  Scratch scratch;
  const Split<T> own_row = fft_.take_row(scratch);
  const Split<T> spectrum = fft_.take_row(scratch);
  const std::ptrdiff_t stride = span * row.stride;
  for (int block = 0; block < blocks; ++block) {
    for (int index = 0; index < span; ++index) {
      const std::ptrdiff_t first = block * prime_ * stride + index * row.stride;
      transform({row.re + first, row.im + first, stride}, own_row, spectrum);
      if (index > 0) {
        const Split<T> turned{row.re + first + stride, row.im + first + stride, stride};
        simd_.modulate(turned, twiddles + 2 * (prime_ - 1) * index, prime_ - 1, turned);
      }
    }
  }
}

template class PrimeDft<float>;
template class PrimeDft<double>;

}  // namespace hopsize::cpu
