#pragma once

// What the engine needs of a GPU API. Every failure is a DeviceError.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu/ir/kernel.hpp"
#include "gpu/limits.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {

/// A byte in device memory. `buffer` is a CUDA address, a cl_mem, a VkBuffer or a WGPUBuffer.
struct Address {
  void* buffer = nullptr;
  std::int64_t offset = 0;
};

/// The offset, plus the address itself where buffers are addresses, is a multiple of
/// Limits::binding_alignment; there the offset can be negative. `bytes` is positive, and even.
/// No two bindings of a launch lie in one buffer unless the caller's arrays do.
struct Binding {
  Address start;
  std::int64_t bytes = 0;
};

/// `count` rows of `bytes` each, a pitch apart. Without Limits::narrow_stores, these and the
/// addresses of a copy are multiples of 4.
struct Rows {
  std::int64_t bytes = 0;
  std::int64_t count = 1;
  std::int64_t source_pitch = 0;
  std::int64_t target_pitch = 0;
};

/// What a driver allocates for `bytes`: a kernel may load the word around a last 16-bit element.
inline std::int64_t buffer_bytes(std::int64_t bytes) {
  return std::max<std::int64_t>((bytes + 3) / 4 * 4, 4);
}

/// From Driver::compile: this kernel's registers leave room for fewer threads than it has.
class GroupTooLarge : public DeviceError {
 public:
  GroupTooLarge(const ir::Kernel& kernel, int allowed)
      : DeviceError("the kernel " + kernel.name + " has " + std::to_string(kernel.threads) +
                    " threads in a group, but the driver allows it " + std::to_string(allowed)),
        allowed(allowed) {}

  int allowed;
};

/// A compiled kernel. Work that is already queued outlives it safely.
class Program {
 public:
  virtual ~Program() = default;
};

/// One call's commands, used by one thread. Each sees the effects of all earlier ones, those of
/// earlier queues on the same stream too. Destruction submits what is left and does not wait.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  /// RunOptions::threads, for copies on the host.
  virtual void limit_threads(int /*threads*/) {}
  /// Uninitialised memory, aligned for binding, valid for this queue's commands.
  virtual Address scratch(std::int64_t bytes) = 0;
  /// Scratch that is zero already, if some is at hand: a few words then cost no command.
  virtual std::optional<Address> ready_zeros(std::int64_t /*bytes*/) { return {}; }
  /// The host memory may be reused as soon as this returns. Without Limits::narrow_stores the
  /// target is a multiple of 4, and the rest of a last half-filled word may be overwritten.
  virtual void upload(Address target, std::span<const std::byte> source) = 0;
  /// Returns when the bytes have arrived. The source is a multiple of 4.
  virtual void download(std::span<std::byte> target, Address source) = 0;
  virtual void copy(Address target, Address source, const Rows& rows) = 0;
  /// Whole words.
  virtual void zero(Address target, std::int64_t bytes) = 0;
  /// One binding for each of the kernel's arrays that is not shared, one word for each parameter.
  virtual void launch(const Program& program, std::int64_t groups,
                      std::span<const Binding> bindings,
                      std::span<const std::uint32_t> parameters) = 0;
  /// Submits what is queued, so that a failure to do so can be reported. Does not wait.
  virtual void submit() = 0;
  /// Submits, and waits until everything has run.
  virtual void finish() = 0;
};

/// An open device. Safe to use from many threads at once; in a forked child every call fails.
class Driver {
 public:
  Driver(std::string name, const Limits& limits) : name_(std::move(name)), limits_(limits) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  /// "cuda:0".
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  /// Whether Address::buffer is itself a byte address, with no particular alignment.
  [[nodiscard]] virtual bool buffers_are_addresses() const { return false; }
  /// A value for `open_queue` that gives each thread a stream of its own; null if there is none.
  [[nodiscard]] virtual void* stream_of_each_thread() const { return nullptr; }

  /// Prints the kernel in this API's language and compiles it, or takes it from the disk cache.
  virtual std::shared_ptr<const Program> compile(const ir::Kernel& kernel) = 0;
  /// The pointer's value is an Address::buffer, aligned for binding and filled from `contents`
  /// (which may be empty) on return. Work that is already queued outlives it safely.
  virtual std::shared_ptr<void> allocate(std::int64_t bytes,
                                         std::span<const std::byte> contents) = 0;
  /// `stream` is RunOptions::stream.
  virtual std::unique_ptr<Queue> open_queue(void* stream) = 0;

 private:
  std::string name_;
  Limits limits_;
};

/// Every GPU back end's devices, or for each back end the reason why it has none. Never throws.
std::vector<DeviceInfo> list_devices();

/// The back end's name and the device's description, which tell one model of card from another.
std::string describe_hardware(std::string_view backend, int index);

/// `backend` is "cuda", "opencl", "vulkan" or "webgpu". Each call opens the device anew.
std::shared_ptr<Driver> open_driver(std::string_view backend, int index);

}  // namespace hopsize::gpu
