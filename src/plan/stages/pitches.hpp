#pragma once

#include <algorithm>
#include <optional>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// The peaks of each frame's magnitudes, refined by a parabola. No two neighbours are both peaks,
/// so each pair of bins has one slot: a complex value of the peak's height, or zero for none, and
/// of the cell that its distance from the nearest note falls in.
struct Pitches {
  /// Each of these has a neighbour on both sides.
  int first_bin = 1;
  int end_bin = 1;
  /// A peak exceeds this share of its frame's maximum, or else `floor`.
  double share = 0;
  std::optional<double> floor = {};
  /// A peak at bin x lies in cell floor(cells * fraction(notes * log2(x) + offset)).
  int cells = 1;
  double notes = 0;
  double offset = 0;

  [[nodiscard]] int slots() const { return std::max((end_bin - first_bin + 1) / 2, 1); }
  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    return {{.count = slots(), .name = "peaks", .is_complex = true}};
  }
};

/// What a job of CountPitches sorts peaks by. A key is the bits of a height in single precision.
struct Tally {
  /// Peaks with a lower key are left out.
  int least_key = 0;
  /// The bucket is (key - least_key) >> shift, or if there is a first cell, the cell less that.
  int shift = 0;
  std::optional<int> first_cell = {};
};

/// From items of one slot each to a float32 count for each bucket of each block of them. Peaks past
/// the buckets are left out.
struct CountPitches {
  static constexpr int kBucketBits = 7;
  static constexpr int kBuckets = 1 << kBucketBits;
  static constexpr int kBlock = 1 << 14;

  [[nodiscard]] static Facts facts(const Values& /*input*/) {
    return {.values = {kBuckets, "buckets"},
            .reach = {.hop = kBlock, .span = kBlock, .bias = kBlock - 1},
            .is_alone = true};
  }
};

}  // namespace hopsize::stage
