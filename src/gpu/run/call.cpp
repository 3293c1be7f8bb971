#include "gpu/run/call.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/arithmetic.hpp"
#include "base/message.hpp"
#include "gpu/kernels/copy.hpp"
#include "gpu/launch/loop_check.hpp"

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

Array Call::place(const ConstView& view, int unit_axis) const {
  Array placed = {{{{context.placeholder.get()}, 16}}, {view.type, unit_axis}};
  if (element_count(view.shape) == 0) {
    return placed;
  }
  const int element_bytes = size_of(view.type);
  std::int64_t lowest = view.byte_offset;
  std::int64_t end = view.byte_offset + element_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    placed.strides[axis] = view.shape[axis] > 1 ? view.strides[axis] : 0;
    (view.strides[axis] < 0 ? lowest : end) +=
        (view.shape[axis] - 1) * view.strides[axis] * element_bytes;
  }
  const std::int64_t address =
      context.driver->buffers_are_addresses() ? reinterpret_cast<std::intptr_t>(view.data) : 0;
  const std::int64_t start = ((address + lowest) & -context.limits.binding_alignment) - address;
  placed.storage.binding = {{const_cast<void*>(view.data), start},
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

void Call::submit() {
  std::int32_t was_cut = 0;
  if (loop_check_) {
    queue->download(std::as_writable_bytes(std::span(&was_cut, 1)), loop_check_->binding.start);
  }
  queue->submit();
  if (was_cut != 0) {
    throw DeviceError(message(context.driver->name(),
                              " is a software driver that ends a thread's loops after 65535 turns,"
                              " and this work needs more: use a GPU, or the device \"cpu\""));
  }
}

Staging& Call::staging(std::string_view name, int number) {
  return scratch_.try_emplace({name, number}, *this).first->second;
}

void Call::launch(Launch& launch, const Formula& groups, std::int64_t most_at_once) {
  if (only_compiles) {
    return;
  }
  const LoadedKernel& kernel = launch.kernel;
  if (context.limits.cuts_loops) {
    if (!loop_check_) {
      loop_check_ = zeros("loop_check", kLoopCheckWords);
    }
    launch.bind("loop_check", *loop_check_);
  }
  std::array<Binding, kMaxBindings> bindings;
  std::ranges::transform(
      kernel.slots, launch.storages, bindings.begin(), [&](const auto& slot, const Storage& bound) {
        return slot.table                ? Binding{{slot.table.get()}, slot.table_bytes}
               : bound.binding.bytes > 0 ? bound.binding
                                         : Binding{{context.placeholder.get()}, 16};
      });
  std::array<std::uint32_t, 32> words;
  const std::span settings = std::span(launch.settings).first(kernel.parameters.size());
  std::ranges::transform(settings, words.begin(), [](const Launch::Setting& setting) {
    const std::int64_t value = setting.value.number();
    return setting.kind == Launch::Setting::Kind::reciprocal
               ? std::bit_cast<std::uint32_t>(static_cast<float>(1 / static_cast<double>(value)))
               : static_cast<std::uint32_t>(value);
  });
  for (std::int64_t first = 0; first < groups.number(); first += most_at_once) {
    words.at(kernel.parameter_index("first_group")) = first;
    queue->launch(*kernel.program, std::min(most_at_once, groups.number() - first),
                  std::span(bindings).first(kernel.slots.size()),
                  std::span(words).first(kernel.parameters.size()));
  }
}

}  // namespace hopsize::gpu
