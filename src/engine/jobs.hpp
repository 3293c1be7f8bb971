#pragma once

// One call's arrays, already checked against the plan. No job has an empty result.

#include <cstdint>
#include <optional>
#include <span>

#include "hopsize/decibels.hpp"
#include "hopsize/device.hpp"
#include "hopsize/view.hpp"
#include "hopsize/welch.hpp"

namespace hopsize::detail {

/// A clip is `stored` samples of its row, then zeros up to `length`. Pre-emphasis runs over all
/// of that, and the plan's padding lies outside it.
struct ClipExtent {
  std::int64_t stored = 0;
  std::int64_t length = 0;
  /// The frames to compute; the rest of the result takes the plan's `fill`. 0 if length is 0.
  std::int64_t frames = 0;
};

struct AnalysisJob {
  /// {1, clips, samples}.
  ConstView signal;
  /// {clips, frames, values} whatever the plan's layout; strides[1] or strides[2] is 1.
  View out;
  /// One for each clip, or one for all of them.
  std::span<const ClipExtent> extents;
  /// The plan's first_start, unless the signal is the middle of a longer one.
  std::int64_t first_start = 0;
  RunOptions how;

  [[nodiscard]] const ClipExtent& extent(std::int64_t clip) const {
    return extents[extents.size() == 1 ? 0 : clip];
  }
};

/// What the two arrays of a Spectra hold.
enum class SpectraForm {
  /// `first` is complex and `second` is unused.
  interleaved,
  split,
  polar,
  log_polar,
  /// For a GradientPlan with sources: `first` is complex, and `second` is the result's gradient,
  /// {clips, frames, values}, in the same precision.
  gradient,
};

/// Each array is {clips, frames, bins}, with strides of its own.
struct Spectra {
  SpectraForm form = SpectraForm::interleaved;
  ConstView first;
  ConstView second;
};

struct SynthesisJob {
  /// Any form but split. There may be no frames.
  Spectra spectra;
  /// {1, clips, length}, float32 or float64, with contiguous rows.
  View out;
  /// The plan's first_position, unless the spectra are the middle of a longer run.
  std::int64_t first_position = 0;
  RunOptions how;
};

/// How an engine orders Welch's sums, which a stream must follow to get the same bits.
struct WelchRuns {
  /// The segments that are summed before they join the totals.
  std::int64_t frames = 0;
  /// The size of one clip's totals.
  std::int64_t words = 0;
};

/// The totals of the whole runs that came before a job's signal.
struct WelchTotals {
  /// {1, clips, WelchRuns::words} of float32, in the engine's own memory and order.
  View sums;
  /// `sums` is not read if there are none.
  std::int64_t frames = 0;
};

struct WelchJob {
  /// {1, clips, samples}; unused if there are `spectra`, which are interleaved or split.
  ConstView signal;
  std::optional<Spectra> spectra;
  /// At least 1.
  std::int64_t frames = 0;
  /// A job with `earlier` either has no result, and adds whole runs to the totals, or has a result
  /// and at most one run, and leaves the totals as they are.
  std::optional<WelchTotals> earlier;
  /// At most one of the two.
  std::optional<View> psd;
  std::optional<Peaks> peaks;
  /// NaN bins are never peaks. A maximum with a neighbour of zero is not interpolated.
  PeakOptions peak_options;
  RunOptions how;
};

struct Col2ImJob {
  /// There may be no steps. Each sum runs in rising order of the step.
  ConstView columns;
  View out;
  /// out[n] is position n + first_position of the unpadded sum; the plan's padding_left.
  std::int64_t first_position = 0;
  RunOptions how;
};

struct DecibelJob {
  ConstView values;
  View out;
  /// NaNs take no part in a row's maximum and stay NaN.
  DecibelOptions options;
  RunOptions how;
};

}  // namespace hopsize::detail
