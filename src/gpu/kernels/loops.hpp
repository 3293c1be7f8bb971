#pragma once

// Ways to share work among a group's threads.

#include <functional>

#include "gpu/kernels/math.hpp"

namespace hopsize::gpu {

/// Threads whose consecutive accesses make one memory transaction. Only speed depends on it.
inline constexpr int kLanes = 32;

/// Loads that one thread makes before it stores.
inline constexpr int kLoadsInFlight = 8;

using ItemBody = std::function<void(Int)>;

/// first, first + step, ... below `end`, where 0 <= first < step. Unrolled if that takes at most
/// `max_copies` of the body.
void for_each_step(Builder& builder, Int first, int end, int step, int max_copies,
                   const ItemBody& body);

/// Consecutive threads take consecutive items.
inline void for_each_item(Builder& builder, int count, const ItemBody& body) {
  for_each_step(builder, builder.thread_id(), count, builder.threads(), 1, body);
}

/// The first `used_frames` rows of a grid of `frames` x `values`.
struct Grid {
  int frames = 0;
  Int used_frames;
  int values = 0;
  /// Whether consecutive threads take consecutive frames, or consecutive values.
  bool frames_fastest = false;
};

void for_each_cell(Builder& builder, const Grid& grid,
                   const std::function<void(Int frame, Int value)>& body);

/// Sums each row of a [rows][count] array into its first element, in a fixed order. The caller's
/// barrier comes first; `barrier` ends each level.
void sum_rows(Builder& builder, const Floats& array, int rows, int count, int stride,
              const Builder::Block& barrier);

}  // namespace hopsize::gpu
