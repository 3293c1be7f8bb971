#pragma once

#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// Cuts a job into pieces that fit the device, and launches each.
void run_in_pieces(const Context& context, const detail::Plan& plan, PassKernels& kernels,
                   const detail::Job& job);

}  // namespace hopsize::gpu
