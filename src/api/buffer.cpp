#include "api/arrays.hpp"
#include "hopsize/device.hpp"
#include "plan/names.hpp"

namespace hopsize {
namespace {

std::size_t size_in_bytes(const View& view) {
  return static_cast<std::size_t>(element_count(view.shape)) * size_of(view.type);
}

void require_whole(const View& view, std::size_t bytes) {
  detail::require(bytes == size_in_bytes(view), "a copy of ", bytes,
                  " bytes must have the size of the buffer, ", size_in_bytes(view));
}

}  // namespace

Buffer::Buffer(const Device& device, DataType type, const Shape& shape) : device_(device) {
  detail::require_known(type, "a buffer's type");
  detail::require_countable("the buffer", shape);
  view_ = {.type = type,
           .shape = shape,
           .memory = device.engine().is_gpu() ? Memory::device : Memory::host};
  if (element_count(shape) > 0) {
    owner_ = device.engine().allocate(size_in_bytes(view_));
    view_.data = owner_.get();
  }
}

void Buffer::upload(std::span<const std::byte> bytes) const {
  require_whole(view_, bytes.size());
  if (!bytes.empty()) {
    device_.engine().upload(view_.data, bytes);
  }
}

void Buffer::download(std::span<std::byte> bytes) const {
  require_whole(view_, bytes.size());
  if (!bytes.empty()) {
    device_.engine().download(view_.data, bytes, nullptr);
  }
}

}  // namespace hopsize
