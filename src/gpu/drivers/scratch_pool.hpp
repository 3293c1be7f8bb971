#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace hopsize::gpu {

/// Keeps buffers from one call to the next, since making one costs more than a small call.
class ScratchPool {
 public:
  struct Block {
    std::shared_ptr<void> memory;
    std::int64_t bytes = 0;
  };

  /// At least `bytes` and at most `max_bytes`. `allocate(bytes)` is called if no block fits.
  Block take(std::int64_t bytes, std::int64_t max_bytes,
             const std::function<std::shared_ptr<void>(std::int64_t)>& allocate);
  /// Empties `blocks`.
  void give_back(std::vector<Block>& blocks);

 private:
  std::mutex mutex_;
  /// Oldest first.
  std::vector<Block> idle_;
  std::int64_t idle_bytes_ = 0;
};

}  // namespace hopsize::gpu
