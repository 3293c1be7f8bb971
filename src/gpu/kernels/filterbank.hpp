#pragma once

#include <functional>
#include <span>

#include "gpu/kernels/sheet.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::gpu {

using BandSink = std::function<void(Int frame_in_tile, Int band, Float value)>;

/// Applies sparse filters to the first `frames` frames of a sheet of bins.
class Filterbank {
 public:
  Filterbank(Group& group, std::span<const Filter> filters);

  /// Consecutive threads hand on consecutive frames. The bits do not depend on the tile's shape.
  void apply(const Sheet& bins, Int frames, const BandSink& sink) const;

 private:
  void apply_unrolled(const Sheet& bins, Int frames, const BandSink& sink) const;
  void apply_in_segments(const Sheet& bins, Int frames, const BandSink& sink) const;

  Group& group_;
  std::span<const Filter> filters_;
  /// The most weights that are summed in one run.
  int longest_segment_;
  int weights_ = 0;
  bool unrolled_ = false;
};

}  // namespace hopsize::gpu
