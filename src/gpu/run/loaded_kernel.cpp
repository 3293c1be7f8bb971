#include "gpu/run/loaded_kernel.hpp"

#include <algorithm>
#include <span>

namespace hopsize::gpu {

LoadedKernel::LoadedKernel(Driver& driver, const ir::Kernel& kernel)
    : program(driver.compile(kernel)) {
  for (const ir::Parameter& parameter : kernel.parameters) {
    parameters.push_back(parameter.name);
  }
  for (const ir::Array& array : kernel.arrays) {
    if (array.space == ir::Space::shared) {
      continue;
    }
    Slot& slot = slots.emplace_back(Slot{array.name, parameter_index(array.name + "_offset")});
    for (int axis = 0; axis < 3; ++axis) {
      slot.stride_parameters[axis] = parameter_index(array.name + "_stride" + std::to_string(axis));
    }
    if (array.space == ir::Space::table) {
      const std::span bytes = std::as_bytes(std::span(array.contents));
      slot.table_bytes = std::ssize(bytes);
      slot.table = driver.allocate(slot.table_bytes, bytes);
    }
  }
}

LoadedKernel::LoadedKernel(Driver& driver, const TileKernel& tiled)
    : LoadedKernel(driver, tiled.kernel) {
  shape = tiled.shape;
  workspace_words = shape.in_shared ? 0 : tiled.workspace_words;
}

int LoadedKernel::parameter_index(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

}  // namespace hopsize::gpu
