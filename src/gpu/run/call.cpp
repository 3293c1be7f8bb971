#include "gpu/run/call.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "gpu/kernels/elementwise.hpp"
#include "gpu/run/launch_rules.hpp"
#include "plan/arithmetic.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;
using detail::message;
using detail::round_up;

std::int64_t reach(const ConstView& view, int axis) {
  return (view.shape[axis] - 1) * std::abs(view.strides[axis]);
}

}  // namespace

Binding Staging::reserve(std::int64_t bytes) {
  bytes = round_up(std::max<std::int64_t>(bytes, 1), 4);
  if (bytes > call_.context.limits.max_binding_bytes) {
    throw DeviceError(message("the smallest piece of this work needs a buffer of ", bytes,
                              " bytes, but ", call_.context.driver->name(), " allows ",
                              call_.context.limits.max_binding_bytes));
  }
  if (bytes > capacity_) {
    // The second piece of a clip is a little longer than the first, which has no left neighbour.
    capacity_ = std::min(bytes + bytes / 16, call_.context.limits.max_binding_bytes) / 4 * 4;
    start_ = call_.queue->scratch(capacity_);
  }
  return {start_, bytes};
}

Binding Staging::reserve_zeros(std::int64_t bytes) {
  if (const std::optional<Address> ready = call_.queue->ready_zeros(bytes)) {
    return {*ready, bytes};
  }
  const Binding memory = reserve(bytes);
  call_.queue->zero(memory.start, memory.bytes);
  return memory;
}

View Staging::reserve(DataType type, const Shape& shape, int unit_axis) {
  const Address start = reserve(element_count(shape) * size_of(type)).start;
  const Shape strides =
      unit_axis == 1 ? Shape{shape[1] * shape[2], 1, shape[1]} : dense_strides(shape);
  return {start.buffer, type, shape, strides, Memory::device, start.offset};
}

std::int64_t Call::clips_in_binding(const ConstView& view) const {
  const std::int64_t bytes =
      context.limits.max_binding_bytes - context.limits.binding_alignment - 4;
  const std::int64_t room = std::min(bytes / size_of(view.type), kMaxBoundElements) -
                            (reach(view, 1) + reach(view, 2) + 1);
  if (room < 0) {
    return 0;
  }
  return view.strides[0] == 0 ? kMaxBoundElements : 1 + room / std::abs(view.strides[0]);
}

Placed Call::place(const ConstView& view) const {
  if (element_count(view.shape) == 0) {
    return {{{context.placeholder.get()}, 16}};
  }
  const int element_bytes = size_of(view.type);
  Placed placed;
  std::int64_t lowest = view.byte_offset;
  std::int64_t end = view.byte_offset + element_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    placed.strides[axis] = view.shape[axis] > 1 ? static_cast<int>(view.strides[axis]) : 0;
    (view.strides[axis] < 0 ? lowest : end) +=
        (view.shape[axis] - 1) * view.strides[axis] * element_bytes;
  }
  const std::int64_t address =
      context.driver->buffers_are_addresses() ? reinterpret_cast<std::intptr_t>(view.data) : 0;
  const std::int64_t start = ((address + lowest) & -context.limits.binding_alignment) - address;
  placed.binding = {{const_cast<void*>(view.data), start},
                    context.limits.narrow_stores ? end - start : round_up(end - start, 4)};
  placed.offset = static_cast<int>((view.byte_offset - start) / element_bytes);
  return placed;
}

void Call::copy(const ConstView& source, const View& target) {
  const Shape& shape = source.shape;
  if (std::min(clips_in_binding(source), clips_in_binding(target)) < shape[0]) {
    const auto span = [&](int axis) { return std::max(reach(source, axis), reach(target, axis)); };
    const int axis = std::ranges::max({0, 1, 2}, {}, span);
    Shape first_half = shape;
    Shape second_half = shape;
    Shape middle = {};
    first_half[axis] = middle[axis] = shape[axis] / 2;
    second_half[axis] -= middle[axis];
    copy(part_of(source, {}, first_half), part_of(target, {}, first_half));
    copy(part_of(source, middle, second_half), part_of(target, middle, second_half));
    return;
  }
  const LoadedKernel& kernel = context.copy_kernels.get(
      context, {source.type, target.type},
      [&](const Context& fitted) { return copy_kernel(source.type, target.type, fitted.limits); });
  Launch launch(*this, kernel);
  launch.bind("source", place(source)).bind("target", place(target));
  launch.set("size1", shape[1]).set("size2", shape[2]).set("count", element_count(shape));
  const bool shares_words = size_of(target.type) == 2 && !context.limits.narrow_stores;
  for (int half = 0; half < (shares_words ? 2 : 1); ++half) {
    launch.set("half", half).run(ceil_div(element_count(shape), kElementsInGroup));
  }
}

Launch::Launch(Call& call, const LoadedKernel& kernel) : call_(call), kernel_(kernel) {
  std::ranges::transform(kernel.slots, bindings_.begin(), [&](const LoadedKernel::Slot& slot) {
    return slot.table ? Binding{{slot.table.get()}, slot.table_bytes}
                      : Binding{{call.context.placeholder.get()}, 16};
  });
}

Launch& Launch::bind(std::string_view name, const Placed& tensor) {
  const auto slot = std::ranges::find(kernel_.slots, name, &LoadedKernel::Slot::name);
  bindings_.at(slot == kernel_.slots.end() ? bindings_.size() : slot - kernel_.slots.begin()) =
      tensor.binding;
  if (slot->offset_parameter >= 0) {
    parameters_[slot->offset_parameter] = tensor.offset;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (slot->stride_parameters[axis] >= 0) {
      parameters_[slot->stride_parameters[axis]] = tensor.strides[axis];
    }
  }
  return *this;
}

Launch& Launch::set_word(std::string_view name, std::uint32_t word) {
  parameters_.at(kernel_.parameter_index(name)) = word;
  return *this;
}

void Launch::run(std::int64_t groups) {
  std::int64_t at_once = std::min(groups, call_.context.limits.max_groups);
  if (kernel_.workspace_words > 0) {
    const std::int64_t bytes = std::int64_t{4} * kernel_.workspace_words;
    at_once = std::clamp<std::int64_t>(call_.context.piece_bytes() / bytes, 1, at_once);
    bind("workspace", call_.workspace.reserve(at_once * bytes));
    set("workspace_words", kernel_.workspace_words);
  }
  for (std::int64_t first = 0; first < groups; first += at_once) {
    set("first_group", first);
    call_.queue->launch(*kernel_.program, std::min(at_once, groups - first),
                        std::span(bindings_).first(kernel_.slots.size()),
                        std::span(parameters_).first(kernel_.parameters.size()));
  }
}

}  // namespace hopsize::gpu
