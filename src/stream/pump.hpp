#pragma once

// What all streams do. Each keeps the items that its next results need, and runs the whole-clip
// operation on them as on the middle of a longer clip. That is why the bits are the same.
// Here chunks are {streams, items, elements of an item}, and results {streams, results, values}.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "api/arrays.hpp"
#include "base/scratch.hpp"
#include "base/views.hpp"
#include "hopsize/stream.hpp"
#include "stream/history.hpp"

namespace hopsize::detail {

/// Where one stream stands.
struct Progress {
  std::int64_t pushed = 0;
  /// The number of the first item that is still held.
  std::int64_t origin = 0;
  std::int64_t given = 0;
  /// The results that the present step adds, and those that the present call has already written.
  std::int64_t due = 0;
  std::int64_t written = 0;
  /// A call ended half way, so part of the clip or of its results is missing.
  bool is_broken = false;

  [[nodiscard]] std::int64_t held() const { return pushed - origin; }
};

/// Streams that one job advances.
struct Cohort {
  std::int64_t first_stream = 0;
  std::span<const Progress> streams;
  /// As many as any of the streams holds, and as any of them is due.
  ConstView items;
  View out;
  RunOptions how;
};

inline DataType sample_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::float32);
  require_type("a chunk", type, kSampleTypes);
  return type;
}

class Pump {
 public:
  Pump(const Pump&) = delete;
  Pump& operator=(const Pump&) = delete;
  virtual ~Pump() = default;

  [[nodiscard]] std::int64_t streams() const { return std::ssize(progress_); }
  /// Refuses a broken stream, and with it every call but `reset`.
  [[nodiscard]] const Progress& progress(std::int64_t stream) const;
  /// The results that a push of this many items would give.
  [[nodiscard]] std::int64_t due(std::int64_t items, std::int64_t stream) const;
  /// The results that `finish` would give, for a clip of its natural `length` by default.
  [[nodiscard]] std::int64_t tail(std::int64_t stream,
                                  std::optional<std::int64_t> length = {}) const;

  /// Checks an array of the caller's, but for its shape.
  [[nodiscard]] ConstView chunk(const char* name, const ConstView& array) const;
  /// The same for {1, streams, samples}, which it gives as items.
  [[nodiscard]] ConstView samples_in(const ConstView& array) const {
    require_shape("chunk", array.shape, {1, streams(), array.shape[2]});
    return samples_as_items(chunk("chunk", array));
  }

  /// The parts of an item lie side by side in the history. The arrays have been checked.
  std::int64_t push(std::initializer_list<ConstView> parts, const View& out, const Ragged& ragged,
                    const RunOptions& how);
  std::int64_t finish(const View& out, const Ending& ending, std::optional<std::int64_t> length,
                      const RunOptions& how);
  void reset(std::optional<std::int64_t> stream);

  /// The streams that an ending is for.
  [[nodiscard]] Rows rows_of(std::optional<std::int64_t> stream) const;

 protected:
  struct Sizes {
    /// The elements of an item.
    std::int64_t width = 1;
    /// The most items that a stream holds between steps.
    std::int64_t kept = 0;
    /// The most results for each item, which bounds the items of a clip.
    std::int64_t growth = 1;
    /// A clip's later items are dropped.
    std::int64_t wanted = kMaxElements;
  };

  Pump(Engine& engine, const StreamOptions& chunks, DataType type, const Sizes& sizes);

  /// The results that are complete after this many items, and those of a clip that ends there.
  [[nodiscard]] virtual std::int64_t ready(std::int64_t pushed) const = 0;
  [[nodiscard]] virtual std::int64_t total(std::int64_t pushed) const = 0;
  /// The first item that this result or a later one can need.
  [[nodiscard]] virtual std::int64_t first_needed(std::int64_t result) const = 0;
  /// Whether one job can serve both.
  [[nodiscard]] virtual bool alike(const Progress& a, const Progress& b) const = 0;
  virtual void compute(const Cohort& cohort) = 0;

  /// Computes a stream of zeros, which makes the tables, kernels and scratch memory that pushes
  /// will need.
  void rehearse(const Progress& stream, DataType out_type, std::int64_t values);

  /// The most items that one step takes in.
  [[nodiscard]] std::int64_t slice() const { return slice_; }
  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] const History& history() const { return history_; }
  detail::Arena& arena() { return arena_; }

 private:
  /// Runs steps that cannot be undone. If the device fails or the host interrupts, the rows break.
  void advance(const Rows& rows, const auto& steps);
  void take_in(std::initializer_list<ConstView> parts, std::span<const std::int64_t> lengths,
               std::int64_t first, const RunOptions& how);
  /// `out` starts with the first of the rows.
  void give(const Rows& rows, const View& out, const RunOptions& how);
  void forget(const RunOptions& how);
  std::int64_t report(const Rows& rows, std::span<std::int64_t> counts);

  ArrayRules rules_;
  DataType type_;
  Memory memory_;
  Sizes sizes_;
  std::int64_t slice_;
  History history_;
  std::vector<Progress> progress_;
  detail::Arena arena_;
};

}  // namespace hopsize::detail
