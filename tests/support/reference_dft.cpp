#include <bit>
#include <numbers>
#include <utility>

#include "support/reference.hpp"

namespace hopsize::test::reference {

Dft::Dft(int size) : size_(size) {
  const auto count = static_cast<std::size_t>(size);
  const std::size_t length = std::has_single_bit(count) ? count : std::bit_ceil(2 * count - 1);
  for (std::size_t k = 0; k < length / 2; ++k) {
    roots_.push_back(std::polar(1.0, -2 * std::numbers::pi * k / length));
  }
  if (length == count) {
    return;
  }
  // n k = (n^2 + k^2 - (k - n)^2) / 2 turns the sum into a convolution.
  response_.resize(length);
  for (std::size_t n = 0; n < count; ++n) {
    chirp_.push_back(std::polar(1.0, -std::numbers::pi * (1ULL * n * n % (2 * count)) / size));
    response_[n] = response_[(length - n) % length] = std::conj(chirp_[n]);
  }
  radix_two(response_);
}

void Dft::radix_two(std::vector<Complex>& values) const {
  const std::size_t length = values.size();
  std::vector<Complex> merged(length);
  // Row k of `values` holds bin k of each of the transforms made so far.
  for (std::size_t count = length / 2; count >= 1; count /= 2) {
    for (std::size_t k = 0; k < length / 2 / count; ++k) {
      for (std::size_t i = 0; i < count; ++i) {
        const Complex even = values[2 * k * count + i];
        const Complex odd = values[(2 * k + 1) * count + i] * roots_[k * count];
        merged[k * count + i] = even + odd;
        merged[k * count + i + length / 2] = even - odd;
      }
    }
    std::swap(values, merged);
  }
}

std::vector<Complex> Dft::transform(std::vector<Complex> values) const {
  if (chirp_.empty()) {
    radix_two(values);
    return values;
  }
  for (int n = 0; n < size_; ++n) {
    values[n] *= chirp_[n];
  }
  values.resize(response_.size());
  radix_two(values);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = std::conj(values[k] * response_[k]) / static_cast<double>(values.size());
  }
  radix_two(values);
  values.resize(size_);
  for (int k = 0; k < size_; ++k) {
    values[k] = std::conj(values[k]) * chirp_[k];
  }
  return values;
}

std::vector<Complex> Dft::forward(const Samples& frame) const {
  std::vector<Complex> bins = transform({frame.begin(), frame.end()});
  bins.resize(size_ / 2 + 1);
  return bins;
}

Samples Dft::inverse(std::span<const Complex> bins) const {
  std::vector<Complex> conjugates(size_);
  for (int k = 0; k < size_; ++k) {
    conjugates[k] = 2 * k <= size_ ? std::conj(bins[k]) : bins[size_ - k];
  }
  // Taking real parts drops the imaginary parts of DC and Nyquist.
  Samples frame;
  for (const Complex& value : transform(conjugates)) {
    frame.push_back(value.real() / size_);
  }
  return frame;
}

}  // namespace hopsize::test::reference
