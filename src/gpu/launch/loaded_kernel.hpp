#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "gpu/kernels/group.hpp"

namespace hopsize::gpu {

/// A compiled kernel, with its tables on the device.
class LoadedKernel {
 public:
  struct Slot {
    std::string name;
    /// Where a tensor's offset and its strides are among the parameters; -1 if absent.
    int offset_parameter = -1;
    std::array<int, 3> stride_parameters = {-1, -1, -1};
    std::shared_ptr<void> table = {};
    std::int64_t table_bytes = 0;
  };

  /// Refuses a kernel that exceeds a limit. Without a driver, as in an export, it keeps `source`.
  LoadedKernel(Driver* driver, const Limits& limits, ir::Kernel kernel);
  LoadedKernel(Driver* driver, const Limits& limits, TileKernel tiled);

  /// -1 if there is none.
  [[nodiscard]] int parameter_index(std::string_view name) const;

  std::shared_ptr<const Program> program;
  ir::Kernel source;
  std::vector<Slot> slots;
  std::vector<std::string> parameters;
  TileShape shape;
  /// For each group; 0 if it works in shared memory.
  int workspace_words = 0;
};

/// The few variants of a kernel that a plan is run with, each compiled at its first use.
template <class Key>
class KernelVariants {
 public:
  /// `build` is as for Context::load.
  const LoadedKernel& get(const auto& context, const Key& key, const auto& build) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, kernel] : variants_) {
      if (known == key) {
        return kernel;
      }
    }
    return variants_.emplace_back(key, context.load(build)).second;
  }

 private:
  std::mutex mutex_;
  std::deque<std::pair<Key, LoadedKernel>> variants_;
};

}  // namespace hopsize::gpu
