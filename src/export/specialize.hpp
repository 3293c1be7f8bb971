#pragma once

// The library's kernels serve any strides, ragged batches and work cut into pieces. An exported
// kernel has one use, so most of their parameters are known, and some of their code is dead.

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/ir/kernel.hpp"

namespace hopsize::exporting {

/// What takes a parameter's place.
struct Substitute {
  enum class Kind { constant, parameter, reciprocal, float_bits };

  Kind kind;
  /// A constant's bits, or the index of a new parameter. The last two kinds make a float of it.
  std::uint32_t payload;
};

/// The kernel with new parameters, one substitute for each old one, and without the code, the
/// bindings and the parameters that it then does not need. Float arithmetic stays as it is.
gpu::ir::Kernel specialize(gpu::ir::Kernel kernel, std::span<const Substitute> substitutes,
                           std::vector<gpu::ir::Parameter> parameters);

}  // namespace hopsize::exporting
