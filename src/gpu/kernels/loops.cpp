#include "gpu/kernels/loops.hpp"

#include <algorithm>
#include <vector>

#include "base/arithmetic.hpp"

namespace hopsize::gpu {

using detail::ceil_div;

void for_each_step(Builder& builder, Int first, int end, int step, int max_copies,
                   const ItemBody& body) {
  if (ceil_div(end, step) > max_copies) {
    builder.loop("item", first, end, step, body);
    return;
  }
  for (int base = 0; base < end; base += step) {
    builder.when(base + step <= end ? Bool(true) : first < end - base, [&] { body(first + base); });
  }
}

void for_each_cell(Builder& builder, const Grid& grid,
                   const std::function<void(Int frame, Int value)>& body) {
  const Int thread = builder.thread_id();
  const int threads = builder.threads();
  if (grid.frames_fastest) {
    const int workers = threads / grid.frames;
    const Int frame = (thread % grid.frames).named("frame");
    builder.when(thread < workers * grid.frames && frame < grid.used_frames, [&] {
      for_each_step(builder, thread / grid.frames, grid.values, workers, 12,
                    [&](Int value) { body(frame, value); });
    });
  } else if (grid.values < 2 * kLanes || threads < kLanes) {
    builder.loop("cell", thread, grid.used_frames * grid.values, threads,
                 [&](Int cell) { body(cell / grid.values, cell % grid.values); });
  } else {
    const int team_size = std::max(threads / grid.frames / kLanes, 1) * kLanes;
    const int teams = threads / team_size;
    builder.when(thread < teams * team_size, [&] {
      builder.loop("frame", thread / team_size, grid.used_frames, teams, [&](Int frame) {
        for_each_step(builder, thread % team_size, grid.values, team_size, 20,
                      [&](Int value) { body(frame, value); });
      });
    });
  }
}

void sum_rows(Builder& builder, const Floats& array, int rows, int count, int stride,
              const Builder::Block& barrier) {
  constexpr int kFanIn = 32;
  while (count > 1) {
    const int sums = ceil_div(count, kFanIn);
    for_each_item(builder, rows * sums, [&](Int item) {
      const Int first = item % sums;
      const Floats row = array + item / sums * stride;
      std::vector<Float> terms;
      for (int base = 0; base < count; base += sums) {
        const bool is_whole = base + sums <= count;
        const Bool exists = is_whole ? Bool(true) : first < count - base;
        terms.push_back(select(exists, row[first + select(exists, Int(base), 0)], 0));
      }
      row.store(first, sum_of(terms));
    });
    barrier();
    count = sums;
  }
}

}  // namespace hopsize::gpu
