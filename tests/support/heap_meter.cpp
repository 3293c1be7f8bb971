#include "support/heap_meter.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef HOPSIZE_SANITIZED
#include <sanitizer/allocator_interface.h>
#endif

namespace {

std::atomic<std::int64_t> held = 0;
std::atomic<std::int64_t> most_held = 0;
std::atomic<std::int64_t> allocation_count = 0;

void count_allocation(std::size_t bytes) {
  ++allocation_count;
  const std::int64_t now = held += static_cast<std::int64_t>(bytes);
  std::int64_t most = most_held;
  while (now > most && !most_held.compare_exchange_weak(most, now)) {
  }
}

void count_release(std::size_t bytes) { held -= static_cast<std::int64_t>(bytes); }

}  // namespace

#ifdef HOPSIZE_SANITIZED
// A sanitizer has its own operator new, and calls these.
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t bytes) {
  count_allocation(bytes);
}
void __sanitizer_free_hook(const volatile void* memory) {
  count_release(__sanitizer_get_allocated_size(memory));
}
#else
namespace {

/// Just before each block. The systems' own aligned allocators all differ.
struct Header {
  void* start;
  std::size_t bytes;
};

void* take(std::size_t bytes, std::size_t alignment) {
  alignment = std::max(alignment, sizeof(Header));
  void* start = bytes < PTRDIFF_MAX ? std::malloc(bytes + 2 * alignment) : nullptr;
  if (start == nullptr) {
    throw std::bad_alloc();
  }
  auto* memory = reinterpret_cast<Header*>(
      (reinterpret_cast<std::uintptr_t>(start) / alignment + 2) * alignment);
  memory[-1] = {start, bytes};
  count_allocation(bytes);
  return memory;
}

void release(void* memory) {
  if (memory != nullptr) {
    const Header header = static_cast<Header*>(memory)[-1];
    count_release(header.bytes);
    std::free(header.start);
  }
}

}  // namespace

// The array and nothrow forms call these.
void* operator new(std::size_t bytes) { return take(bytes, 1); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return take(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }
#endif

namespace hopsize::test {

HeapMeter::HeapMeter() : held_at_start_(held), allocations_at_start_(allocation_count) {
  most_held = held_at_start_;
}

std::int64_t HeapMeter::growth() const { return held - held_at_start_; }
std::int64_t HeapMeter::peak() const { return most_held - held_at_start_; }
std::int64_t HeapMeter::allocations() const { return allocation_count - allocations_at_start_; }

}  // namespace hopsize::test
