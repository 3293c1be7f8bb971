#include "base/pages.hpp"

#include <sys/mman.h>

#include <new>

namespace hopsize::detail {

void advise_huge_pages([[maybe_unused]] std::uintptr_t address,
                       [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  const std::uintptr_t first = (address + kHugePage - 1) / kHugePage * kHugePage;
  const std::uintptr_t last = (address + bytes) / kHugePage * kHugePage;
  if (first < last) {
    madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
  }
#endif
}

std::shared_ptr<void> map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {pages, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

bool offer_to_system(void* pages, std::size_t bytes) {
  return madvise(pages, bytes, MADV_FREE) == 0;
}

}  // namespace hopsize::detail
