#include "gpu/launch/launcher.hpp"

#include <algorithm>
#include <bit>

namespace hopsize::gpu {

Array Array::dense(const Storage& storage, TensorType type, const Formula& rows,
                   const Formula& columns) {
  const bool rows_fastest = type.unit_axis == 1;
  return {storage, type, 0, {rows * columns, rows_fastest ? 1 : columns, rows_fastest ? rows : 1}};
}

Array Array::swapped() const {
  return {storage, {type.type, 3 - type.unit_axis}, offset, {strides[0], strides[2], strides[1]}};
}

Launch& Launch::bind(std::string_view name, const Array& array) {
  const auto slot = std::ranges::find(kernel.slots, name, &LoadedKernel::Slot::name);
  storages.at(slot == kernel.slots.end() ? storages.size() : slot - kernel.slots.begin()) =
      array.storage;
  if (slot->offset_parameter >= 0) {
    settings[slot->offset_parameter].value = array.offset;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (slot->stride_parameters[axis] >= 0) {
      settings[slot->stride_parameters[axis]].value = array.strides[axis];
    }
  }
  return *this;
}

Launch& Launch::set(std::string_view name, const Formula& value, Setting::Kind kind) {
  settings.at(kernel.parameter_index(name)) = {value, kind};
  return *this;
}

Launch& Launch::set_float(std::string_view name, double value) {
  return set(name, std::bit_cast<int>(static_cast<float>(value)), Setting::Kind::float_bits);
}

void Launch::run(const Formula& groups) {
  std::int64_t at_once = launcher_.context.limits.max_groups;
  if (const int words = kernel.workspace_words; words > 0) {
    at_once = std::clamp<std::int64_t>(launcher_.context.piece_bytes() / 4 / words, 1, at_once);
    // A launch of whole waves leaves none of the device idle at its end.
    const int wave = launcher_.context.limits.multiprocessor.count * kernel.shape.resident_groups;
    at_once -= wave > 0 && at_once > wave ? at_once % wave : 0;
    bind("workspace", launcher_.scratch("workspace", min(groups, at_once) * words, 0));
    set("workspace_words", words);
  }
  launcher_.launch(*this, groups, at_once);
}

}  // namespace hopsize::gpu
