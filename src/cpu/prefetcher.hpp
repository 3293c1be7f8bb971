#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.hpp"
#include "base/system.hpp"

namespace hopsize::cpu {

/// Asks for memory a little at a time while a transform runs. A tile reads and writes in bursts and
/// across many rows, which the processor's own prefetcher cannot foresee.
class Prefetcher {
 public:
  /// With bursts up to this many bytes, the processor keeps up by itself.
  static constexpr int kShortBurst = 1024;

  /// Queues `rows` runs of `bytes`, each `stride` bytes after the one before.
  void add(const void* first, std::int64_t rows, std::int64_t bytes, std::ptrdiff_t stride) {
    const char* const start = static_cast<const char*>(first);
    Region region{start, detail::ceil_div(rows * bytes, kLine), kLine};
    if (rows > 1 && stride != bytes) {
      // A run's first line may be left out, since a short run shares it with the tile before.
      const std::int64_t width = detail::ceil_div(bytes, kLine);
      region = {start + bytes - 1 - (width - 1) * kLine, rows, stride, width};
    }
    if (count_ < regions_.size() && region.runs * region.width <= kMostLines) {
      regions_[count_++] = region;
    }
  }

  /// The queue will be empty after this many steps.
  void spread_over(int steps) {
    for (std::size_t index = 0; index < count_; ++index) {
      regions_[index].share = detail::ceil_div(static_cast<int>(regions_[index].runs), steps);
    }
  }

  void step() {
    for (std::size_t index = 0; index < count_; ++index) {
      Region& region = regions_[index];
      const std::int64_t runs = std::min(region.runs, region.share);
      if (region.width == 1) {
        ask(region.next, runs, region.stride);
      } else {
        ask_for_runs(region, runs);
      }
      region.next += runs * region.stride;
      region.runs -= runs;
    }
  }

  void clear() { count_ = 0; }

 private:
  static constexpr std::int64_t kLine = 64;
  /// More would push the transform's own data out of the second-level cache.
  static constexpr std::int64_t kMostLines = 4200;

  struct Region {
    const char* next = nullptr;
    std::int64_t runs = 0;
    std::ptrdiff_t stride = 0;
    /// The lines in a run.
    std::int64_t width = 1;
    std::int64_t share = 0;
  };

  static void ask(const char* next, std::int64_t lines, std::ptrdiff_t stride) {
    HOPSIZE_UNROLL_4
    for (std::int64_t line = 0; line < lines; ++line, next += stride) {
      HOPSIZE_PREFETCH_TO_L2(next);
    }
  }

  static void ask_for_runs(const Region& region, std::int64_t runs) {
    for (std::int64_t run = 0; run < runs; ++run) {
      ask(region.next + run * region.stride, region.width, kLine);
    }
  }

  std::array<Region, 3> regions_;
  std::size_t count_ = 0;
};

}  // namespace hopsize::cpu
