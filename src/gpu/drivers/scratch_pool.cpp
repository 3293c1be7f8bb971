#include "gpu/drivers/scratch_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hopsize::gpu {
namespace {

constexpr std::int64_t kMaxIdleBytes = 512 << 20;
constexpr std::size_t kMaxIdleBlocks = 64;
constexpr std::uint64_t kSmallestBlock = 4096;

}  // namespace

ScratchPool::Block ScratchPool::take(
    std::int64_t bytes, std::int64_t max_bytes,
    const std::function<std::shared_ptr<void>(std::int64_t)>& allocate) {
  // Sizes come in powers of two, so that clips of many lengths share a few blocks.
  const auto rounded = std::bit_ceil(std::max<std::uint64_t>(bytes, kSmallestBlock));
  const std::int64_t size = std::max(bytes, std::min<std::int64_t>(rounded, max_bytes));
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, size, &Block::bytes);
  if (found == idle_.end()) {
    lock.unlock();
    return {allocate(size), size};
  }
  Block block = std::move(*found);
  idle_.erase(found);
  idle_bytes_ -= size;
  return block;
}

void ScratchPool::give_back(std::vector<Block>& blocks) {
  const std::scoped_lock lock(mutex_);
  for (Block& block : blocks) {
    idle_bytes_ += block.bytes;
    idle_.push_back(std::move(block));
  }
  blocks.clear();
  while (idle_bytes_ > kMaxIdleBytes || idle_.size() > kMaxIdleBlocks) {
    idle_bytes_ -= idle_.front().bytes;
    idle_.erase(idle_.begin());
  }
}

}  // namespace hopsize::gpu
