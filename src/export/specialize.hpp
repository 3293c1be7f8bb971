#pragma once

// The library's kernels serve any strides, ragged batches and work cut into pieces. An exported
// kernel has one use, so most of their parameters are known, and some of their code is dead.

#include <span>

#include "gpu/ir/builder.hpp"

namespace hopsize::exporting {

/// Finishes `builder` with the source's code, in which each parameter is an argument: a literal,
/// or a value of that builder. The result lacks the code, the bindings and the parameters that it
/// then does not need. Float arithmetic stays as it is.
gpu::ir::Kernel specialize(const gpu::ir::Kernel& source, gpu::ir::Builder& builder,
                           std::span<const gpu::ir::Operand> arguments);

}  // namespace hopsize::exporting
