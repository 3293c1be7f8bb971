#include "base/scratch.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"

namespace hopsize::detail {

namespace {

thread_local Arena* arena_in_use = nullptr;

}  // namespace

Arena::Use::Use(Arena& arena) : previous_(std::exchange(arena_in_use, &arena)) {}
Arena::Use::~Use() { arena_in_use = previous_; }

Arena& Arena::of_this_thread() { return arena_in_use != nullptr ? *arena_in_use : threads_own(); }

void Arena::settle() {
  std::size_t lines = 0;
  for (const Chunk& chunk : chunks_) {
    lines += 2 * chunk.size;
  }
  chunks_.resize(1);
  chunks_[0] = {std::unique_ptr<Line[]>(new Line[lines]), lines};
}

void* Arena::take(std::size_t bytes) {
  constexpr std::size_t kSmallestChunk = (std::size_t{1} << 20) / sizeof(Line);
  const std::size_t lines = ceil_div(bytes, sizeof(Line));
  if (next_.line > 0 && next_.line + lines > chunks_[next_.chunk].size) {
    next_ = {next_.chunk + 1, 0};
  }
  chunks_.resize(std::max(chunks_.size(), next_.chunk + 1));
  Chunk& chunk = chunks_[next_.chunk];
  if (chunk.size < lines) {
    const std::size_t size = std::max(lines, kSmallestChunk);
    chunk = {std::unique_ptr<Line[]>(new Line[size]), size};
  }
  next_.line += lines;
  return chunk.lines.get() + (next_.line - lines);
}

}  // namespace hopsize::detail
