#include "base/pages.hpp"

#include <windows.h>

#include <new>

namespace hopsize::detail {

// Large pages need a privilege that ordinary users lack.
void advise_huge_pages(std::uintptr_t /*address*/, std::size_t /*bytes*/) {}

std::shared_ptr<void> map_pages(std::size_t bytes) {
  void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) {
    throw std::bad_alloc();
  }
  return {pages, [](void* mapped) { VirtualFree(mapped, 0, MEM_RELEASE); }};
}

bool offer_to_system(void* pages, std::size_t bytes) {
  return VirtualAlloc(pages, bytes, MEM_RESET, PAGE_READWRITE) != nullptr;
}

}  // namespace hopsize::detail
