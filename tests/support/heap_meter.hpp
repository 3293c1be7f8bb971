#pragma once

#include <cstdint>

namespace hopsize::test {

/// Watches operator new on every thread, from its construction on. One at a time.
class HeapMeter {
 public:
  HeapMeter();

  /// The bytes held now, and the most that were, beyond those at the start.
  [[nodiscard]] std::int64_t growth() const;
  [[nodiscard]] std::int64_t peak() const;
  [[nodiscard]] std::int64_t allocations() const;

 private:
  std::int64_t held_at_start_;
  std::int64_t allocations_at_start_;
};

}  // namespace hopsize::test
