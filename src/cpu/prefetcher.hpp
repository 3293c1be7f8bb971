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
  /// Queues `rows` runs of `bytes`, each `stride` bytes after the one before.
  void add(const void* first, std::int64_t rows, std::int64_t bytes, std::ptrdiff_t stride) {
    Region region{static_cast<const char*>(first), detail::ceil_div(bytes, kLine), kLine};
    if (stride == bytes) {
      region.lines = detail::ceil_div(rows * bytes, kLine);
    } else if (rows > 1 && bytes <= kLine) {
      // The run's first line came with the tile before.
      region = {region.next + bytes - 1, rows, stride};
    }
    if (count_ < regions_.size() && region.lines <= kMostLines) {
      regions_[count_++] = region;
    }
  }

  /// The queue will be empty after this many steps.
  void spread_over(int steps) {
    for (std::size_t index = 0; index < count_; ++index) {
      regions_[index].share = detail::ceil_div(static_cast<int>(regions_[index].lines), steps);
    }
  }

  void step() {
    for (std::size_t index = 0; index < count_; ++index) {
      Region& region = regions_[index];
      const std::int64_t lines = std::min(region.lines, region.share);
      const char* next = region.next;
      HOPSIZE_UNROLL_4
      for (std::int64_t line = 0; line < lines; ++line, next += region.stride) {
        HOPSIZE_PREFETCH_TO_L2(next);
      }
      region.next = next;
      region.lines -= lines;
    }
  }

  void clear() { count_ = 0; }

 private:
  static constexpr std::int64_t kLine = 64;
  /// More would push the transform's own data out of the second-level cache.
  static constexpr std::int64_t kMostLines = 4200;

  struct Region {
    const char* next = nullptr;
    std::int64_t lines = 0;
    std::ptrdiff_t stride = 0;
    std::int64_t share = 0;
  };

  std::array<Region, 3> regions_;
  std::size_t count_ = 0;
};

}  // namespace hopsize::cpu
