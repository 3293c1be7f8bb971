#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "hopsize/export.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

namespace detail {
class Engine;
}  // namespace detail

/// A device is absent, or failed at its work. Bad arguments throw std::invalid_argument instead.
class HOPSIZE_API DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where plans run. Copies share one open device.
class HOPSIZE_API Device {
 public:
  /// The CPU.
  Device();
  /// "cpu", "cuda[:N]", "vulkan[:N]", "opencl[:N]" or "webgpu[:N]".
  explicit Device(std::string_view name);
  /// For the library's own use.
  explicit Device(std::shared_ptr<detail::Engine> engine);

  /// With its index: "cuda:0".
  [[nodiscard]] std::string name() const;
  /// For the library's own use.
  [[nodiscard]] detail::Engine& engine() const { return *engine_; }

 private:
  std::shared_ptr<detail::Engine> engine_;
};

struct DeviceInfo {
  /// What Device accepts. A back end with no usable device has one entry, without an index.
  std::string name;
  bool usable = false;
  /// The hardware, or the reason why it cannot be used.
  std::string description;
};

/// Every back end, the CPU first.
HOPSIZE_API std::vector<DeviceInfo> devices();

/// Joins the library's threads and frees their memory, so that it can be unloaded. No other call
/// may be running. A later call starts them again.
HOPSIZE_API void shutdown();

/// Memory on a device, so that results can stay there between calls. Copies share the memory.
class HOPSIZE_API Buffer {
 public:
  Buffer(const Device& device, DataType type, const Shape& shape);

  [[nodiscard]] const View& view() const { return view_; }
  /// Both copy the whole buffer, after the device's earlier work, and wait for the copy.
  void upload(std::span<const std::byte> bytes) const;
  void download(std::span<std::byte> bytes) const;

 private:
  Device device_;
  std::shared_ptr<void> owner_;
  View view_;
};

/// Calls task(argument, 0) to task(argument, count - 1), on any threads and in any order, and
/// returns when all have. A task throws nothing, and waits for no other.
using ParallelFor = void (*)(void* context, std::int64_t count,
                             void (*task)(void* argument, std::int64_t index), void* argument);

/// How one call runs. None of these changes a result's bits.
struct RunOptions {
  /// The most CPU threads to use; 0 allows one for each core that the process may run on.
  int threads = 0;
  /// The CUDA stream to run on. A call whose arrays are all on the device does not wait for it.
  void* stream = nullptr;
  /// The host program's own threads, in place of the library's. It gets up to `threads` tasks.
  ParallelFor parallel_for = nullptr;
  void* parallel_context = nullptr;
};

}  // namespace hopsize
