#pragma once

#include <cstdint>
#include <vector>

#include "hopsize/view.hpp"

namespace hopsize::io {

/// The means of consecutive frames, for a picture of a signal whose length is not yet known.
/// Neighbours merge whenever the columns run out, so memory is bounded.
class Columns {
 public:
  /// `pixels` is the most that will be asked for.
  Columns(std::int64_t channels, std::int64_t values, int pixels);

  /// float32 {channels, frames, values}.
  void add(const ConstView& frames);

  [[nodiscard]] std::int64_t channels() const { return channels_; }
  [[nodiscard]] std::int64_t values() const { return values_; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  /// Each value's mean from one frame to another, where frame t spans t to t + 1. A span shorter
  /// than a column is interpolated.
  void mean(std::int64_t channel, double first, double end, std::vector<float>& result) const;

 private:
  void merge_pairs();

  std::int64_t channels_;
  std::int64_t values_;
  std::int64_t capacity_;
  std::int64_t frames_in_column_ = 1;
  std::int64_t frames_ = 0;
  /// [column][channel][value].
  std::vector<float> sums_;
};

}  // namespace hopsize::io
