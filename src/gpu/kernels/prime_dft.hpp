#pragma once

// DFTs of a prime size in one thread's registers, by Rader's method. In the order of a generator's
// powers, the cosine sums are a correlation with a period of (p - 1) / 2, and the sine sums one
// that changes its sign at each such step.

#include <span>
#include <vector>

#include "gpu/kernels/math.hpp"

namespace hopsize::gpu {

/// Bins 0 to p / 2.
std::vector<Complex> real_prime_dft(std::span<const Float> x);
/// From those bins to p times the samples.
std::vector<Float> inverse_real_prime_dft(std::span<const Complex> bins);
std::vector<Complex> prime_dft(std::span<const Complex> x);

}  // namespace hopsize::gpu
