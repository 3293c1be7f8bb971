#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "gpu/drivers/cuda/api.hpp"

namespace hopsize::gpu::cuda {

class Context;

/// Moves ordinary host memory through chunks of pinned memory, on several threads. CUDA's own
/// staging uses one, which fills a fifth of the bus.
class Transfers {
 public:
  /// Less than this is not worth the detour.
  static constexpr std::size_t kLeastBytes = 512 << 10;

  explicit Transfers(const Context& context) : context_(context) {}

  /// `threads` is RunOptions::threads. The source may be reused on return.
  void upload(Pointer target, std::span<const std::byte> source, Handle stream, int threads);
  void download(std::span<std::byte> target, Pointer source, Handle stream, int threads);
  /// Frees the pinned memory. The context must be current.
  void release();

 private:
  struct Chunk {
    std::byte* memory = nullptr;
    /// Recorded after the last copy that uses the memory.
    Handle copied = nullptr;
  };
  using ChunkCopy = std::function<void(const Chunk&, std::size_t first, std::size_t bytes)>;

  void for_each_chunk(std::size_t bytes, int threads, const ChunkCopy& copy);
  Chunk take();
  void put_back(const Chunk& chunk);

  const Context& context_;
  std::mutex mutex_;
  std::condition_variable returned_;
  void* pinned_ = nullptr;
  /// The one that has rested longest first, since its copy is the likeliest to be over.
  std::deque<Chunk> idle_;
};

}  // namespace hopsize::gpu::cuda
