#include "gpu/drivers/cuda/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "gpu/drivers/cuda/context.hpp"

namespace hopsize::gpu::cuda {
namespace {

constexpr std::size_t kChunkBytes = 2 << 20;
constexpr std::size_t kChunks = 24;
constexpr int kMaxThreads = 16;

}  // namespace

void Transfers::upload(Pointer target, std::span<const std::byte> source, Handle stream,
                       int threads) {
  for_each_chunk(source.size(), threads, [&](const Chunk& chunk, auto first, auto bytes) {
    std::memcpy(chunk.memory, &source[first], bytes);
    check(api().upload(target + first, chunk.memory, bytes, stream), "upload");
    check(api().record_event(chunk.copied, stream), "upload");
  });
}

void Transfers::download(std::span<std::byte> target, Pointer source, Handle stream, int threads) {
  for_each_chunk(target.size(), threads, [&](const Chunk& chunk, auto first, auto bytes) {
    check(api().download(chunk.memory, source + first, bytes, stream), "download");
    check(api().record_event(chunk.copied, stream), "download");
    check(api().wait_for_event(chunk.copied), "download");
    std::memcpy(&target[first], chunk.memory, bytes);
  });
}

void Transfers::release() {
  for (const Chunk& chunk : idle_) {
    api().destroy_event(chunk.copied);
  }
  if (pinned_ != nullptr) {
    api().free_pinned(pinned_);
  }
}

void Transfers::for_each_chunk(std::size_t bytes, int threads, const ChunkCopy& copy) {
  const auto chunks = static_cast<std::int64_t>((bytes + kChunkBytes - 1) / kChunkBytes);
  const int workers = detail::thread_count(static_cast<std::int64_t>(bytes / 8), threads);
  detail::parallel_for(chunks, std::min(workers, kMaxThreads), [&](std::size_t index) {
    const Context::SetupScope scope(context_);
    Chunk chunk = take();
    const auto give_back = [this](const Chunk* taken) { put_back(*taken); };
    const std::unique_ptr<Chunk, decltype(give_back)> loan(&chunk, give_back);
    check(api().wait_for_event(chunk.copied), "finish a copy");
    copy(chunk, index * kChunkBytes, std::min(kChunkBytes, bytes - index * kChunkBytes));
  });
}

Transfers::Chunk Transfers::take() {
  std::unique_lock lock(mutex_);
  if (pinned_ == nullptr) {
    std::deque<Chunk> chunks(kChunks);
    for (Chunk& chunk : chunks) {
      check(api().create_event(&chunk.copied, kEventWithoutTiming), "create an event");
    }
    check(api().allocate_pinned(&pinned_, kChunks * kChunkBytes), "allocate pinned memory");
    for (std::size_t index = 0; index < kChunks; ++index) {
      chunks[index].memory = static_cast<std::byte*>(pinned_) + index * kChunkBytes;
    }
    idle_ = std::move(chunks);
  }
  returned_.wait(lock, [this] { return !idle_.empty(); });
  const Chunk chunk = idle_.front();
  idle_.pop_front();
  return chunk;
}

void Transfers::put_back(const Chunk& chunk) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(chunk);
  returned_.notify_one();
}

}  // namespace hopsize::gpu::cuda
