#pragma once

// A *part* is a real signal, or the real or the imaginary part of a complex one. Each is
// transformed by itself, and the tensor `spectra`, {clips * parts, frames, n_fft/2 + 1}, holds
// them.

#include <functional>

#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

using PartBin = std::function<Complex(Int part, Int bin)>;

/// Any of a signal's n_fft bins, from the one-sided spectra of its parts.
Complex whole_bin(const PartBin& part_bin, int n_fft, bool is_iq, Int signal, Int bin);

inline constexpr int kBinsInJoinGroup = 1024;

/// From `spectra` of one signal to the tensor `out`, whose `frames` each have all bins.
ir::Kernel join_kernel(const stage::Transforms& plan, bool is_iq, TensorType out_type,
                       const Limits& limits);

}  // namespace hopsize::gpu
