#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "hopsize/device.hpp"
#include "hopsize/view.hpp"
#include "hopsize/welch.hpp"
#include "plan/plan.hpp"

namespace hopsize::detail {

/// Whether a job's second array completes the complex values that its input starts.
enum class InputForm { interleaved, split, polar, log_polar };

/// How an engine orders a Mean's sums, which a stream must follow to get the same bits.
struct MeanRuns {
  /// The frames that are summed before they join the totals.
  std::int64_t frames = 0;
  /// The size of one clip's totals.
  std::int64_t words = 0;
};

/// The totals of any other statistic have at most this many words for each value.
inline constexpr int kMostPartWords = 6;

/// A statistic of the frames that earlier jobs have measured.
struct Totals {
  /// {clips, 1, words} of float32, in the engine's own memory and order.
  View words;
  /// `words` is not read if there are none.
  std::int64_t frames = 0;
};

/// One call's arrays, already checked against the plan. Each is {clips, items, values}.
struct Job {
  ConstView input;
  InputForm form = InputForm::interleaved;
  /// Imaginary parts or phases, or a gradient for the stage that says so.
  std::optional<ConstView> second = {};
  /// Not empty, and one of its last two axes is contiguous.
  std::optional<View> out = {};
  std::optional<View> second_out = {};
  /// One for each clip, or one for all of them. By default the input holds the end of each.
  std::span<const Extent> extents = {};
  /// For a plan that resamples before it frames; see Plan::extent_into.
  std::optional<std::int64_t> pad_to = {};
  /// The numbers, in their clip, of the input's first item and of the first result. The input holds
  /// all that the results need.
  std::int64_t origin = 0;
  std::int64_t first = 0;
  /// A job without a result adds its frames to these. One with a result leaves them as they are: a
  /// Mean takes in at most one more run, and another statistic, on the CPU alone, nothing.
  std::optional<Totals> earlier = {};
  PeakOptions peak_options = {};
  stage::Tally tally = {};
  /// In place of a Dither's own.
  std::optional<int> seed = {};
  /// On a GPU, with arrays in its memory: compiles the job's kernels, and runs none.
  bool only_compiles = false;
  RunOptions how = {};

  [[nodiscard]] std::int64_t clips() const { return input.shape[0]; }

  [[nodiscard]] Extent extent(std::int64_t clip) const {
    if (extents.empty()) {
      return {origin + input.shape[1], origin + input.shape[1]};
    }
    return extents[extents.size() == 1 ? 0 : clip];
  }

  [[nodiscard]] Extent extent_into(const Plan& plan, int pass, std::int64_t clip) const {
    return plan.extent_into(pass, extent(clip), pad_to);
  }

  [[nodiscard]] std::int64_t longest_into(const Plan& plan, int pass) const {
    const auto longest = std::ranges::max_element(extents, {}, &Extent::length);
    return extent_into(plan, pass, longest - extents.begin()).length;
  }
};

}  // namespace hopsize::detail
