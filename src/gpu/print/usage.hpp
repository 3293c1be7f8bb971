#pragma once

#include <vector>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::printing {

/// What its uses allow the printer to do with a value.
struct ValueUsage {
  /// By statements that are printed.
  int uses = 0;
  /// A `let` may be written at its one use; a `read` may be written as the variable at each.
  bool movable = false;
  /// Some use is not as an operand of a float operation.
  bool leaves_float_arithmetic = false;
};

struct Usage {
  /// Indexed by ValueId.
  std::vector<ValueUsage> values;
  /// For each array, the numbers of elements that its loads and stores move, or-ed together.
  std::vector<unsigned> access_widths;
  /// Threads see each other's stores to output arrays.
  bool has_memory_barrier = false;
};

Usage find_usage(const ir::Kernel& kernel);

}  // namespace hopsize::gpu::printing
