#include "support/staged.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "support/elements.hpp"

namespace hopsize::test {
namespace {

constexpr std::array kPoison = {std::byte{0xFA}, std::byte{0x7F}};

void poison(std::span<std::byte> bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = kPoison[i % 2];
  }
}

// The size of the span if it is all poison.
std::size_t first_clean_byte(std::span<const std::byte> bytes) {
  std::size_t i = 0;
  while (i < bytes.size() && bytes[i] == kPoison[i % 2]) {
    ++i;
  }
  return i;
}

}  // namespace

Staged::Staged(const Device& device, DataType type, const Shape& shape, const Placement& placement)
    : view_{.type = type, .shape = shape} {
  std::int64_t span = std::abs(placement.step);
  for (int rank = 2; rank >= 0; --rank) {
    const int axis = placement.order[rank];
    view_.strides[axis] = span;
    span = span * shape[axis] + placement.gap;
  }
  std::int64_t first = placement.guard;
  if (placement.step < 0) {
    const int axis = placement.order[2];
    first += std::max<std::int64_t>(shape[axis] - 1, 0) * view_.strides[axis];
    view_.strides[axis] = placement.step;
  }
  view_.byte_offset = first * size_of(type);

  const std::int64_t elements = span + 2 * placement.guard;
  bytes_.resize(elements * size_of(type));
  poison(bytes_);
  view_.data = bytes_.data();
  if (placement.in_buffer) {
    buffer_.emplace(device, type, Shape{1, 1, elements});
    buffer_->upload(bytes_);
    view_.data = buffer_->view().data;
    view_.memory = buffer_->view().memory;
  }
}

template <class Visit>
void Staged::for_each_element(const Visit& visit) const {
  const Shape& strides = view_.strides;
  std::size_t index = 0;
  for (std::int64_t i = 0; i < view_.shape[0]; ++i) {
    for (std::int64_t j = 0; j < view_.shape[1]; ++j) {
      for (std::int64_t k = 0; k < view_.shape[2]; ++k) {
        const std::int64_t element = i * strides[0] + j * strides[1] + k * strides[2];
        visit(index++, view_.byte_offset + element * size_of(view_.type));
      }
    }
  }
}

Staged::Staged(const Device& device, DataType type, const Array& values, const Placement& placement)
    : Staged(device, type, values.shape, placement) {
  for_each_element([&](std::size_t index, std::int64_t byte) {
    store_element(&bytes_[byte], type, values.values[index]);
  });
  if (buffer_) {
    buffer_->upload(bytes_);
  }
}

Array Staged::read() const {
  std::vector<std::byte> bytes = bytes_;
  if (buffer_) {
    buffer_->download(bytes);
  }
  Array array{view_.shape};
  std::int64_t unwritten = 0;
  for_each_element([&](std::size_t index, std::int64_t byte) {
    const std::span element(&bytes[byte], size_of(view_.type));
    array.values[index] = load_element(element.data(), view_.type);
    unwritten += first_clean_byte(element) == element.size() ? 1 : 0;
    poison(element);
  });
  EXPECT_EQ(unwritten, 0) << "elements of " << ::testing::PrintToString(view_.shape)
                          << " were not written, or came from outside the input";
  EXPECT_EQ(first_clean_byte(bytes), bytes.size())
      << "a byte outside the result was written; the result starts at " << view_.byte_offset;
  return array;
}

}  // namespace hopsize::test
