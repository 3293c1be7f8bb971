#pragma once

// Two ways to a DCT. They add in the same order, and so give the same bits.

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

/// Whether these stages have a small DCT, whose values a thread can read as they lie in memory.
bool has_dct_by_frame(const Fusion& fusion, const Limits& limits);

/// Then each thread takes a frame, with the matrix as immediates, and shares nothing.
void dct_by_frame(Flow& flow, const stage::Dct& dct);

/// Each thread takes a few terms of a frame in the workspace.
void dct_from_tables(Flow& flow, const stage::Dct& dct);

}  // namespace hopsize::gpu
