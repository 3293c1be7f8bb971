#include "stream/history.hpp"

#include "base/views.hpp"

namespace hopsize::detail {

History::History(Engine& engine, Memory memory, DataType type, const Shape& shape,
                 std::int64_t kept)
    : engine_(engine), items_(allocate(memory, type, shape)) {
  if (memory == Memory::device) {
    spare_ = allocate(memory, type, {shape[0], kept, shape[2]});
  }
}

History::Storage History::allocate(Memory memory, DataType type, const Shape& shape) const {
  const std::size_t bytes = element_count(shape) * size_of(type);
  const std::shared_ptr<void> owner =
      memory == Memory::device ? engine_.allocate(bytes) : Device().engine().allocate(bytes);
  return {owner, {.data = owner.get(), .type = type, .shape = shape, .memory = memory}};
}

void History::copy(const ConstView& source, const View& target, const RunOptions& how) const {
  if (element_count(source.shape) == 0) {
    return;
  }
  if (target.memory == Memory::device) {
    engine_.copy(source, target, how);
  } else {
    copy_on_host(source, target, source.shape[2] == 1 ? 1 : 2);
  }
}

ConstView History::items(const Rows& rows, std::int64_t count) const {
  return part_of(items_.view, {rows.first, 0, 0}, {rows.count, count, items_.view.shape[2]});
}

void History::write(const Shape& origin, const ConstView& chunk, const RunOptions& how) {
  copy(chunk, part_of(items_.view, origin, chunk.shape), how);
}

void History::drop(const Rows& rows, std::int64_t count, std::int64_t kept, const RunOptions& how) {
  const Shape shape = {rows.count, kept, items_.view.shape[2]};
  View moved = part_of(items_.view, {rows.first, count, 0}, shape);
  if (spare_.owner) {
    const View spare = part_of(spare_.view, {rows.first, 0, 0}, shape);
    copy(moved, spare, how);
    moved = spare;
  }
  copy(moved, part_of(items_.view, {rows.first, 0, 0}, shape), how);
}

}  // namespace hopsize::detail
