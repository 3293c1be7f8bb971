#pragma once

// Bluestein's convolution, for sizes with a large prime factor. A thread takes a column of the long
// row on the way in and on the way out, so that the chirps and the zeros need no passes of their
// own.

#include <functional>
#include <span>

#include "gpu/kernels/row_pass.hpp"

namespace hopsize::gpu {

/// A factor for each of the first `count` places of a row.
struct Chirp {
  int count = 0;
  std::function<std::complex<double>(int place)> factor;
};

/// Takes the values of a column's places below chirp.count, and anything finite after them.
void start_convolution(Group& group, Int slot, Int column, std::vector<Complex> values,
                       const Chirp& chirp);

/// Hands on the first chirp.count places of each frame whose slot passes the filter.
void end_convolution(Group& group, const SlotFilter& is_wanted, const Chirp& chirp,
                     const std::function<void(Int slot, Int place, const Complex&)>& sink);

}  // namespace hopsize::gpu
