#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace hopsize::detail {

/// Sizes with a larger prime factor go through Bluestein's convolution.
inline constexpr int kLargestPrimeRadix = 13;

bool is_smooth(int size);

/// `size` as a product of the fewest of `radices`, as even as can be, the largest first.
/// Empty for size 1, and if there is no such product.
std::vector<int> factorize(int size, std::span<const int> radices);

/// exp(-2 pi i k / size) for any k.
std::complex<double> twiddle(std::int64_t k, std::int64_t size);

/// A DFT of any size as a cyclic convolution of a smooth `length`:
/// X[k] = chirp[k] * IDFT(DFT(x * chirp, zero-padded) * response)[k], the IDFT unnormalised.
struct Bluestein {
  int length = 0;
  std::vector<std::complex<double>> chirp;
  std::vector<std::complex<double>> response;
};

/// Valid for x[0, inputs) and X[0, outputs). A real transform needs only half of one side, and a
/// shorter convolution for it.
Bluestein make_bluestein(int size, int inputs, int outputs);

/// Made of 2, 3 and 5.
int bluestein_length(int inputs, int outputs);

}  // namespace hopsize::detail
