#pragma once

#include <vector>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::printing {

/// What its uses allow the printer to do with a value.
struct ValueUsage {
  int uses = 0;
  /// A `let` may be written at its one use; a `read` may be written as the variable at each.
  bool movable = false;
  /// Some use is not as an operand of a float operation.
  bool leaves_float_arithmetic = false;
};

struct VariableUsage {
  bool is_read = false;
  bool is_assigned = false;
};

struct Usage {
  /// Indexed by ValueId.
  std::vector<ValueUsage> values;
  std::vector<VariableUsage> variables;
  /// For each array, the numbers of elements that its loads and stores move, or-ed together.
  std::vector<unsigned> access_widths;
  /// Threads see each other's stores to output arrays.
  bool has_memory_barrier = false;
};

/// Of a kernel as Builder::finish gives it, in which every `let` and load has a use.
Usage find_usage(const ir::Kernel& kernel);

}  // namespace hopsize::gpu::printing
