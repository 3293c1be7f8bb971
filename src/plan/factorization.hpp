#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace hopsize::detail {

/// Every engine has a butterfly for each prime up to this.
inline constexpr int kLargestPrimeRadix = 13;

/// Whether it is made of those primes alone.
bool is_smooth(int size);

/// In rising order, each as often as it divides the size.
std::vector<int> prime_factors(int size);

/// g^0 to g^(prime - 2) modulo an odd prime, for a g that makes them all differ.
std::vector<int> generator_powers(int prime);

/// `size` as a product of the fewest of `radices`, as even as can be, the largest first.
/// Empty for size 1, and if there is no such product.
std::vector<int> factorize(int size, std::span<const int> radices);

/// exp(-2 pi i k / size) for any k.
std::complex<double> twiddle(std::int64_t k, std::int64_t size);

/// What to multiply a DFT of `length` by, so that its unnormalised inverse starts with the sums of
/// x[j] * kernel(k - j) over j < inputs, for k < outputs. The kernel may have the period `length`.
std::vector<std::complex<double>> response_of(
    const std::function<std::complex<double>(int lag)>& kernel, int inputs, int outputs,
    int length);

/// A DFT of any size as a cyclic convolution of a smooth `length`:
/// X[k] = chirp[k] * IDFT(DFT(x * chirp, zero-padded) * response)[k], the IDFT unnormalised.
struct Bluestein {
  int length = 0;
  std::vector<std::complex<double>> chirp;
  std::vector<std::complex<double>> response;
};

/// Valid for x[0, inputs) and X[0, outputs). A real transform needs only half of one side, and a
/// shorter convolution for it.
Bluestein make_bluestein(int size, int inputs, int outputs, int length);

/// The least length that is needed, rounded up to one made of 2, 3 and 5.
int bluestein_length(int inputs, int outputs);

}  // namespace hopsize::detail
