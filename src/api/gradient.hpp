#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "api/prepared.hpp"

namespace hopsize::detail {

/// The backward pass of a plan. All arrays are {clips, items, values}. The caller brings the
/// scratch memory, so that a framework's own allocator can keep it in step with its streams.
class Gradient {
 public:
  struct Room {
    bool is_complex = false;
    std::int64_t items = 0;
    std::int64_t values = 0;
  };

  Gradient(Plan forward, const Device& device);
  Gradient(const Gradient&) = delete;
  Gradient& operator=(const Gradient&) = delete;

  /// The arrays that one clip of this many items needs, in the precision of its gradient.
  [[nodiscard]] std::vector<Room> scratch(std::int64_t items) const;

  /// From the `gradient` of the result to that of the input, `out`. A linear plan needs no `input`.
  /// The arrays of `scratch` have room for the same number of clips, which may be few.
  void run(const std::optional<ConstView>& input, const ConstView& gradient,
           std::span<const View> scratch, const View& out, const RunOptions& how) const;

 private:
  /// Numbers of arrays. Those of the scratch memory follow.
  enum : std::size_t { kInput, kGradient, kOut, kFirstRoom };

  struct Step {
    Step(Plan plan, const Device& device) : prepared(std::move(plan), device) {}

    Prepared prepared;
    std::size_t input = kInput;
    std::optional<std::size_t> second;
    std::size_t out = kOut;
    /// Its result has the items that go into this forward stage, or that its frames cover.
    std::size_t stage = 0;
    bool covers = false;
  };

  [[nodiscard]] std::int64_t items_before(std::size_t stage, std::int64_t items) const;

  Plan forward_;
  ArrayRules arrays_;
  /// Each but the last fills the next room.
  std::deque<Step> steps_;
};

}  // namespace hopsize::detail
