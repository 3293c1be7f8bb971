#pragma once

// Rows that lie in scratch memory. Their first passes run there, with threads along the row. That
// leaves blocks which no longer depend on each other, and a few at a time take all other passes in
// shared memory.

#include <functional>

#include "gpu/kernels/group.hpp"

namespace hopsize::gpu {

/// The first pass that runs in shared memory: 0 if the rows lie there.
int first_shared_pass(const TileShape& shape, const Limits& limits);

struct PartCopies {
  bool in = false;
  bool out = false;
};

/// Calls `body` with all rows, if they lie in shared memory, and else with each part in turn.
/// Before a copy out, `body` must end in a barrier.
void for_each_part(Group& group, PartCopies moves, Bool is_live,
                   const std::function<void(const Lines&)>& body);

}  // namespace hopsize::gpu
