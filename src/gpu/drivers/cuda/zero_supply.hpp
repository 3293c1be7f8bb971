#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

namespace hopsize::gpu::cuda {

class Context;

/// Hands out a block of zeros a few words at a time: allocating, clearing and freeing them would
/// take a short call as long as its kernels. Only for the default stream, which is never destroyed
/// or captured.
class ZeroSupply {
 public:
  static constexpr std::int64_t kMostBytes = 16 << 10;

  explicit ZeroSupply(const Context& context) : context_(context) {}

  /// Valid for the commands that are queued while the pointer is held.
  std::shared_ptr<void> take(std::int64_t bytes);
  /// Must come before the context's pool goes.
  void release() { block_.reset(); }

 private:
  const Context& context_;
  std::mutex mutex_;
  std::shared_ptr<std::byte> block_;
  std::int64_t used_ = 0;
};

}  // namespace hopsize::gpu::cuda
