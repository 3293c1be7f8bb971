#pragma once

// For devices with Limits::cuts_loops, whose results would otherwise be wrong in silence.

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu {

inline constexpr int kLoopCheckWords = 2;

/// Adds a last binding, to be filled with zeros. A thread whose loops were cut sets its first word.
ir::Kernel with_loop_check(ir::Kernel kernel);

}  // namespace hopsize::gpu
