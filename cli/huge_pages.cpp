// A command runs for a tenth of a second, and faulting its buffers in 4 KiB at a time would take a
// fifth of that.

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#ifdef MADV_HUGEPAGE
void* operator new(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  void* memory = nullptr;
  const bool is_large = bytes >= kHugePage;
  if (posix_memalign(&memory, is_large ? kHugePage : alignof(std::max_align_t), bytes) != 0) {
    throw std::bad_alloc();
  }
  if (is_large) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif
