// Memory for large results on the host.

#include <nanobind/ndarray.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "calls.hpp"

namespace hopsize::python {
namespace {

/// Fresh memory otherwise costs a page fault for every 4 KiB, which outweighs the transform.
void advise_huge_pages([[maybe_unused]] std::uintptr_t address,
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

class Pages {
 public:
  explicit Pages(std::size_t bytes)
      : bytes_(bytes),
        data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data_ == MAP_FAILED) {
      throw std::bad_alloc();
    }
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(data_, bytes_); }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] bool suits(std::size_t bytes) const {
    return bytes <= bytes_ && bytes_ <= bytes + bytes / 4;
  }
  /// Lets the system take the pages back if it runs short. False if it cannot.
  [[nodiscard]] bool offer_to_system() const {
#ifdef MADV_FREE
    return madvise(data_, bytes_, MADV_FREE) == 0;
#else
    return false;
#endif
  }

 private:
  std::size_t bytes_;
  void* data_;
};

/// Guarded by the interpreter's lock. It has no destructor, since arrays can be freed at any time.
Pages* spare = nullptr;

/// Runs when the last array over these pages is freed, and at no other time.
void keep_as_spare(void* freed) noexcept {
  std::unique_ptr<Pages> pages(static_cast<Pages*>(freed));
  if (pages->offer_to_system()) {
    pages.reset(std::exchange(spare, pages.release()));
  }
}

nb::ndarray<nb::numpy, std::uint8_t> recycled_bytes(std::size_t bytes) {
  std::unique_ptr<Pages> pages(std::exchange(spare, nullptr));
  if (!pages || !pages->suits(bytes)) {
    pages.reset();
    pages = std::make_unique<Pages>(bytes);
  }
  const nb::capsule owner(pages.get(), keep_as_spare);
  return {pages.release()->data(), {bytes}, owner};
}

}  // namespace

void bind_host_memory(nb::module_& module) {
  module.def("advise_huge_pages", &advise_huge_pages);
  module.def("recycled_bytes", &recycled_bytes);
}

}  // namespace hopsize::python
