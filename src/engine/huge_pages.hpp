#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hopsize::detail {

/// Fresh memory otherwise costs a page fault for every 4 KiB, which outweighs the transform.
inline void advise_huge_pages([[maybe_unused]] std::uintptr_t address,
                              [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = std::uintptr_t{2} << 20U;
  const std::uintptr_t first = (address + kHugePage - 1) / kHugePage * kHugePage;
  const std::uintptr_t last = (address + bytes) / kHugePage * kHugePage;
  if (first < last) {
    madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
  }
#endif
}

template <class T>
void reserve_in_huge_pages(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) {
    values.reserve(count);
    advise_huge_pages(reinterpret_cast<std::uintptr_t>(values.data()), count * sizeof(T));
  }
}

}  // namespace hopsize::detail
