#pragma once

#include <span>
#include <vector>

#include "gpu/kernels/math.hpp"

namespace hopsize::gpu {

/// Unrolled transforms in one thread's registers. The inverses are not normalised.
std::vector<Complex> dft(std::span<const Complex> x);
/// The DFT of x[j] * w^j, for a power of two. The twiddles merge with the butterfly's own, which
/// halves their number. Stage n takes roots[n / 4 + k] = w^(size / n) * exp(-2 pi i k / n).
std::vector<Complex> twiddled_dft(std::span<const Complex> x, std::span<const Complex> roots);
std::vector<Complex> inverse_dft(std::span<const Complex> bins);
/// Bins 0 to size / 2 of x * window.
std::vector<Complex> real_dft(std::span<const Float> x, std::span<const Float> window);
std::vector<Float> inverse_real_dft(std::span<const Complex> bins, int size);

/// The bins of 2M real values, from the DFT of their halves taken as M complex pairs.
std::vector<Complex> untangle(std::span<const Complex> pairs);

}  // namespace hopsize::gpu
