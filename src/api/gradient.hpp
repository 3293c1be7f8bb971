#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <vector>

#include "api/prepared.hpp"

namespace hopsize::detail {

/// The backward pass of a plan. All arrays are {clips, items, values}. The caller brings the
/// scratch memory, so that a framework's own allocator can keep it in step with its streams.
class Gradient {
 public:
  /// `is_ragged` allows lengths and `pad_to`, for a plan that gathers, at the cost of more passes.
  Gradient(Plan forward, const Device& device, bool is_ragged = false);
  Gradient(const Gradient&) = delete;
  Gradient& operator=(const Gradient&) = delete;

  /// False for a linear plan.
  [[nodiscard]] bool needs_input() const { return steps_[0].input == kInput; }
  /// The real numbers of scratch memory that one clip of this many items needs.
  [[nodiscard]] std::int64_t scratch(std::int64_t items,
                                     std::optional<std::int64_t> pad_to = {}) const;

  /// From the `gradient` of the result to that of the input, `out`. `scratch` is one row, in the
  /// precision of `out`, with room for at least one clip.
  void run(const std::optional<ConstView>& input, const ConstView& gradient, const View& scratch,
           const View& out, const ClipLengths& clips, const RunOptions& how) const;

 private:
  /// Numbers of arrays. Those of the scratch memory follow.
  enum : std::size_t { kInput, kGradient, kOut, kFirstRoom };

  /// The items of an array, in terms of a forward stage, or of the result after the last.
  struct Place {
    std::size_t stage = 0;
    Items items = Items::input;
  };

  struct Step {
    Step(Plan plan, const Device& device) : prepared(std::move(plan), device) {}

    Prepared prepared;
    std::size_t input = kInput;
    std::optional<std::size_t> second;
    std::size_t out = kOut;
    Place from;
    Place to;
  };

  /// `stored` is what a clip of this length has of its own, and `length` what its array holds.
  [[nodiscard]] Extent extent_at(Place place, std::int64_t length,
                                 std::optional<std::int64_t> pad_to) const;
  [[nodiscard]] std::vector<Extent> extents_for(const Step& step, std::int64_t items,
                                                const ClipLengths& clips) const;
  /// In real numbers, so that the next room is aligned.
  [[nodiscard]] std::int64_t room_for(const Step& step, std::int64_t items,
                                      std::optional<std::int64_t> pad_to) const;

  Plan forward_;
  ArrayRules arrays_;
  bool is_ragged_;
  /// Each but the last fills the next room.
  std::deque<Step> steps_;
  mutable std::atomic<bool> has_run_ = false;
};

}  // namespace hopsize::detail
