#pragma once

#include <cstdint>
#include <memory>

#include "engine/engine.hpp"

namespace hopsize::detail {

/// Consecutive streams.
struct Rows {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// The latest items of each stream, in the memory that its chunks lie in. An item is a sample, a
/// spectrum or a column.
class History {
 public:
  /// `shape` is {streams, items, elements of an item}. At most `kept` items outlast a `drop`.
  History(Engine& engine, Memory memory, DataType type, const Shape& shape, std::int64_t kept);

  [[nodiscard]] ConstView items(const Rows& rows, std::int64_t count) const;
  /// Copies a chunk to the place that starts at {stream, item, element}.
  void write(const Shape& origin, const ConstView& chunk, const RunOptions& how);
  /// Moves the `kept` items that follow the first `count` to the front.
  void drop(const Rows& rows, std::int64_t count, std::int64_t kept, const RunOptions& how);

 private:
  struct Storage {
    std::shared_ptr<void> owner;
    View view;
  };

  [[nodiscard]] Storage allocate(Memory memory, DataType type, const Shape& shape) const;
  void copy(const ConstView& source, const View& target, const RunOptions& how) const;

  Engine& engine_;
  Storage items_;
  /// A device cannot move items onto their neighbours in one step.
  Storage spare_;
};

}  // namespace hopsize::detail
