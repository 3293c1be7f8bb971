#include "gpu/launch/loaded_kernel.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/message.hpp"
#include "gpu/launch/loop_check.hpp"

namespace hopsize::gpu {
namespace {

/// Past a limit, Vulkan's behaviour is undefined, and the other APIs do not say which it was.
void require_within(const Limits& limits, const ir::Kernel& kernel, const Driver& driver) {
  const auto require = [&](std::int64_t needed, const char* unit, std::int64_t allowed) {
    if (needed > allowed) {
      throw DeviceError(detail::message("the kernel ", kernel.name, " needs ", needed, " ", unit,
                                        ", but ", driver.name(), " allows ", allowed));
    }
  };
  int shared_bytes = 0;
  for (const ir::Array& array : kernel.arrays) {
    shared_bytes += 4 * array.size;
    require(4 * std::ssize(array.contents), "bytes in one buffer", limits.max_binding_bytes);
  }
  require(std::ssize(kernel.bindings()), "storage buffers", limits.max_bindings);
  require(shared_bytes, "bytes of shared memory", limits.max_shared_bytes);
  require(kernel.threads, "threads in a group", limits.max_threads);
}

}  // namespace

LoadedKernel::LoadedKernel(Driver* driver, const Limits& limits, ir::Kernel kernel) {
  if (driver == nullptr) {
    source = kernel;
  } else {
    if (limits.cuts_loops) {
      kernel = with_loop_check(std::move(kernel));
    }
    require_within(limits, kernel, *driver);
    program = driver->compile(kernel);
  }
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
    if (array.space == ir::Space::table && driver != nullptr) {
      const std::span bytes = std::as_bytes(std::span(array.contents));
      slot.table_bytes = std::ssize(bytes);
      slot.table = driver->allocate(slot.table_bytes, bytes);
    }
  }
}

LoadedKernel::LoadedKernel(Driver* driver, const Limits& limits, TileKernel tiled)
    : LoadedKernel(driver, limits, std::move(tiled.kernel)) {
  shape = tiled.shape;
  workspace_words = tiled.workspace_words;
}

int LoadedKernel::parameter_index(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

}  // namespace hopsize::gpu
