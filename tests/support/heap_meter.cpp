#include "support/heap_meter.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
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

void* take(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), bytes) != 0) {
    throw std::bad_alloc();
  }
  count_allocation(malloc_usable_size(memory));
  return memory;
}

void release(void* memory) {
  count_release(malloc_usable_size(memory));
  std::free(memory);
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
