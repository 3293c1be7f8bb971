// A command runs for a tenth of a second, and faulting its buffers in 4 KiB at a time would take a
// fifth of that.

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/pages.hpp"

void* operator new(std::size_t bytes) {
  using hopsize::detail::kHugePage;
  const std::size_t whole_pages = std::max(bytes, (bytes + kHugePage - 1) / kHugePage * kHugePage);
  void* memory = bytes < kHugePage ? std::malloc(std::max<std::size_t>(bytes, 1))
                                   : std::aligned_alloc(kHugePage, whole_pages);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  hopsize::detail::advise_huge_pages(reinterpret_cast<std::uintptr_t>(memory), bytes);
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
