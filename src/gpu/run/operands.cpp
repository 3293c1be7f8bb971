#include "gpu/run/operands.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace hopsize::gpu {
namespace {

using detail::copy_on_host;
using detail::is_contiguous;

bool same_layout(const ConstView& a, const ConstView& b) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return a.shape[axis] == 1 || a.strides[axis] == b.strides[axis];
  });
}

std::span<std::byte> host_bytes(const ConstView& dense) {
  return {detail::host_address(dense),
          static_cast<std::size_t>(element_count(dense.shape) * size_of(dense.type))};
}

/// Host memory laid out as a staged array is.
struct HostMirror {
  std::vector<std::byte> bytes;
  View view;

  explicit HostMirror(const View& staged)
      : bytes(element_count(staged.shape) * size_of(staged.type)),
        view{bytes.data(), staged.type, staged.shape, staged.strides} {}
};

std::int64_t direct_clips(const Call& call, const ConstView& whole, int unit_axis,
                          const Shape& piece) {
  const bool is_usable = whole.memory == Memory::device && is_contiguous(whole, unit_axis);
  return is_usable ? call.clips_in_binding(part_of(whole, {}, piece)) : 0;
}

std::int64_t staged_clips(const Call& call, DataType type, const Shape& piece) {
  return call.context.piece_bytes() /
         std::max<std::int64_t>(element_count(piece) * size_of(type), 1);
}

}  // namespace

int unit_axis_of(const ConstView& view, int preferred) {
  return !is_contiguous(view, preferred) && view.strides[3 - preferred] == 1 ? 3 - preferred
                                                                             : preferred;
}

Input::Input(Call& call, const ConstView& whole, int unit_axis, const Shape& piece, bool needs_copy)
    : call_(call), whole_(whole), unit_axis_(unit_axis), staging_(call) {
  max_clips_ = needs_copy ? 0 : direct_clips(call, whole, unit_axis, piece);
  is_direct_ = max_clips_ > 0;
  if (!is_direct_) {
    max_clips_ = staged_clips(call, whole.type, piece);
  }
}

Array Input::fetch(const Shape& origin, const Shape& shape) {
  const ConstView part = part_of(whole_, origin, shape);
  if (is_direct_ || element_count(shape) == 0) {
    return call_.place(part, unit_axis_);
  }
  const View staged = staging_.reserve(part.type, shape, unit_axis_);
  if (part.memory == Memory::device) {
    call_.copy(part, staged);
  } else if (same_layout(part, staged)) {
    call_.queue->upload({staged.data, staged.byte_offset}, host_bytes(part));
  } else {
    const HostMirror mirror(staged);
    copy_on_host(part, mirror.view, unit_axis_);
    call_.queue->upload({staged.data, staged.byte_offset}, mirror.bytes);
  }
  return call_.place(staged, unit_axis_);
}

Output::Output(Call& call, const View& whole, int unit_axis, const Shape& piece)
    : call_(call), whole_(whole), unit_axis_(unit_axis), staging_(call), narrowed_(call) {
  const DataType stored = kernel_type(call.context.limits, {whole.type}).type;
  max_clips_ = stored == whole.type ? direct_clips(call, whole, unit_axis, piece) : 0;
  is_direct_ = max_clips_ > 0;
  if (!is_direct_) {
    max_clips_ = staged_clips(call, stored, piece);
  }
}

TensorType Output::kernel_type(const Limits& limits, TensorType type) {
  const bool is_widened = size_of(type.type) == 2 && !limits.narrow_stores;
  return {is_widened ? DataType::float32 : type.type, type.unit_axis};
}

Array Output::target(const Shape& origin, const Shape& shape) {
  part_ = part_of(whole_, origin, shape);
  if (is_direct_) {
    return call_.place(part_, unit_axis_);
  }
  staged_ =
      staging_.reserve(kernel_type(call_.context.limits, {part_.type}).type, shape, unit_axis_);
  return call_.place(staged_, unit_axis_);
}

void Output::commit() {
  if (is_direct_) {
    return;
  }
  if (part_.memory == Memory::device) {
    call_.copy(staged_, part_);
    return;
  }
  View ready = staged_;
  if (ready.type != part_.type) {
    ready = narrowed_.reserve(part_.type, part_.shape, unit_axis_);
    call_.copy(staged_, ready);
  }
  if (same_layout(part_, ready)) {
    call_.queue->download(host_bytes(part_), {ready.data, ready.byte_offset});
    return;
  }
  HostMirror mirror(ready);
  call_.queue->download(mirror.bytes, {ready.data, ready.byte_offset});
  copy_on_host(mirror.view, part_, unit_axis_);
}

}  // namespace hopsize::gpu
