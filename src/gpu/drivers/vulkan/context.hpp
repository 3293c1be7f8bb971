#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "gpu/drivers/vulkan/api.hpp"
#include "gpu/drivers/vulkan/memory.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize::gpu::vulkan {

/// A command buffer with all that its commands need. Batches are reused, so a call creates nothing.
struct Batch {
  static constexpr int kMaxLaunches = 64;
  static constexpr std::int64_t kStagingBytes = 4 << 20;

  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkDescriptorPool descriptors = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
  /// Made by the first transfer.
  Allocation staging;
  std::int64_t staged_bytes = 0;
  int launches = 0;
  /// Counts batches as they begin; 0 while this one is idle.
  std::uint64_t serial = 0;
};

/// A device with the one queue that all calls share, and the lifetimes of what runs on it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  Context(const VulkanHost& host, bool owns_device);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] const VulkanHost& host() const { return host_; }
  [[nodiscard]] VkDevice device() const { return host_.device; }

  std::shared_ptr<void> allocate(std::int64_t bytes);
  /// Calls `destroy` once every batch that has begun by now has run.
  void retire(std::function<void()> destroy);

  /// A batch that is recording. The caller submits it, and then detaches it.
  Batch& begin();
  /// If this throws, the batch is gone.
  void submit(Batch& batch);
  void wait(const Batch& batch) const;
  /// Takes back a submitted batch, to be reused once it has run.
  void detach(Batch& batch);

 private:
  void create_objects(Batch& batch) const;
  /// Frees what is no longer in use. The caller holds the mutex.
  void collect();

  struct Retired {
    std::uint64_t last_serial;
    std::function<void()> destroy;
  };

  VulkanHost host_;
  bool owns_device_;
  std::int64_t max_allocation_bytes_;
  std::mutex queue_mutex_;
  std::mutex mutex_;
  /// A deque, so that references stay valid.
  std::deque<Batch> batches_;
  std::deque<Batch*> running_;
  std::deque<Retired> retired_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace hopsize::gpu::vulkan
