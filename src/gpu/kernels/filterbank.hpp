#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gpu/kernels/sheet.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::gpu {

using BandSink = std::function<void(Int frame_in_tile, Int band, Float value)>;

/// Applies sparse filters to the first `frames` frames of a sheet of bins. A band is the sum of its
/// segments' sums in either way, so the bits do not depend on the tile's shape.
class Filterbank {
 public:
  Filterbank(Group& group, std::span<const Filter> filters);

  /// Weights as immediates cost no loads, but pay only if a warp's threads share their filters.
  [[nodiscard]] bool suits_immediates() const;
  /// Consecutive threads hand on consecutive frames.
  void apply_immediates(const Sheet& bins, Int frames, const BandSink& sink) const;
  /// Ends in a barrier. The result reads a band's sum for a frame of the tile.
  [[nodiscard]] std::function<Float(Int frame, Int band)> apply_tables(const Sheet& bins,
                                                                       Int frames) const;

  /// A stretch of one filter's weights.
  struct Segment {
    int first_bin = 0;
    std::span<const double> weights;
    int number = 0;
  };

 private:
  /// Where each worker's bands begin, for equal work, and where the last one's end.
  [[nodiscard]] std::vector<int> shares(int workers) const;

  Group& group_;
  int bands_;
  int weights_ = 0;
  int widest_ = 0;
  std::vector<Segment> segments_;
  /// Where each band's segments begin, and where the last one's end.
  std::vector<int> bounds_ = {0};
  int most_in_a_band_ = 0;
};

}  // namespace hopsize::gpu
