#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace hopsize::gpu {

/// Keeps buffers from one call to the next, since making one costs more than a small call. For
/// devices with one ordered queue: a buffer may come back once its last command is submitted.
class ScratchPool {
 public:
  struct Block {
    std::shared_ptr<void> memory;
    std::int64_t bytes = 0;
  };

  /// At least `bytes` and at most `max_bytes`. `allocate(bytes)` is called if no block fits.
  template <class Allocate>
  Block take(std::int64_t bytes, std::int64_t max_bytes, const Allocate& allocate) {
    Block block = take_idle(bytes, max_bytes);
    if (!block.memory) {
      block.memory = allocate(block.bytes);
    }
    return block;
  }

  /// Empties `blocks`.
  void give_back(std::vector<Block>& blocks);

 private:
  /// Without memory if none fits, but with the size to allocate.
  Block take_idle(std::int64_t bytes, std::int64_t max_bytes);

  std::mutex mutex_;
  /// Oldest first.
  std::vector<Block> idle_;
  std::int64_t idle_bytes_ = 0;
};

}  // namespace hopsize::gpu
