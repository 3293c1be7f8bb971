// Memory for large results on the host.

#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/pages.hpp"
#include "calls.hpp"

namespace hopsize::python {
namespace {

struct Pages {
  std::size_t bytes;
  std::shared_ptr<void> data = detail::map_pages(bytes);
};

/// Guarded by the interpreter's lock. It has no destructor, since arrays can be freed at any time.
Pages* spare = nullptr;

/// Runs when the last array over these pages is freed, and at no other time.
void keep_as_spare(void* freed) noexcept {
  std::unique_ptr<Pages> pages(static_cast<Pages*>(freed));
  if (detail::offer_to_system(pages->data.get(), pages->bytes)) {
    pages.reset(std::exchange(spare, pages.release()));
  }
}

nb::ndarray<nb::numpy, std::uint8_t> recycled_bytes(std::size_t bytes) {
  std::unique_ptr<Pages> pages(std::exchange(spare, nullptr));
  if (!pages || pages->bytes < bytes || pages->bytes > bytes + bytes / 4) {
    pages.reset();
    pages = std::make_unique<Pages>(bytes);
  }
  const nb::capsule owner(pages.get(), keep_as_spare);
  return {pages.release()->data.get(), {bytes}, owner};
}

}  // namespace

void bind_host_memory(nb::module_& module) {
  module.def("advise_huge_pages", &detail::advise_huge_pages);
  module.def("recycled_bytes", &recycled_bytes);
}

}  // namespace hopsize::python
