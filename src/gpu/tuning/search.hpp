#pragma once

#include <vector>

#include "gpu/tuning/timer.hpp"

namespace hopsize::gpu {

struct Trial {
  TunedShape tuned;
  double nanoseconds_per_frame = 0;
};

struct SearchResult {
  /// What the device ran before the search.
  Trial before;
  /// The fastest first. Each gave the same result as `before`, up to rounding.
  std::vector<Trial> trials;
};

/// Searches radices, then frames and threads, then registers and lane order.
SearchResult search_shapes(const WorkloadTimer& timer, const ShapeChooser& present);

}  // namespace hopsize::gpu
