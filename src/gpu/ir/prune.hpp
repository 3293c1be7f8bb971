#pragma once

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::ir {

/// Removes the expressions, loads and reads whose values nothing uses, and empty branches.
void prune(Kernel& kernel);

}  // namespace hopsize::gpu::ir
