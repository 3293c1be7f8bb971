#pragma once

// What the drivers share whose device has one ordered queue for all calls. There a scratch buffer
// may serve another call as soon as its last command is submitted.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "gpu/drivers/process_guard.hpp"
#include "gpu/drivers/scratch_pool.hpp"

namespace hopsize::gpu {

class PooledDriver : public Driver, public std::enable_shared_from_this<PooledDriver> {
 public:
  PooledDriver(std::string name, const Limits& limits, const ProcessGuard& process)
      : Driver(std::move(name), limits), process_(process) {}

  std::shared_ptr<void> allocate(std::int64_t bytes, std::span<const std::byte> contents) final {
    process_.check();
    std::shared_ptr<void> memory = create_buffer(buffer_bytes(bytes));
    if (!contents.empty()) {
      const std::unique_ptr<Queue> queue = open_queue(nullptr);
      queue->upload({memory.get()}, contents);
      queue->submit();
    }
    return memory;
  }

 private:
  friend class PooledQueue;

  virtual std::shared_ptr<void> create_buffer(std::int64_t bytes) = 0;

  const ProcessGuard& process_;
  ScratchPool scratch_;
};

/// Keeps its driver alive, and so the driver's handles.
class PooledQueue : public Queue {
 public:
  explicit PooledQueue(PooledDriver& driver) : driver_(driver.shared_from_this()) {}

  Address scratch(std::int64_t bytes) final {
    driver_->process_.check();
    blocks_.push_back(
        driver_->scratch_.take(bytes, driver_->limits().max_binding_bytes,
                               [&](std::int64_t size) { return driver_->allocate(size, {}); }));
    return {blocks_.back().memory.get()};
  }

 protected:
  /// For the destructor of the class that implements `submit`.
  void close() {
    if (!driver_->process_.may_release()) {
      return;
    }
    try {
      submit();
      driver_->scratch_.give_back(blocks_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // A caller who wants to hear of this calls submit().
    }
  }

 private:
  std::shared_ptr<PooledDriver> driver_;
  std::vector<ScratchPool::Block> blocks_;
};

}  // namespace hopsize::gpu
