#pragma once

#include <functional>
#include <optional>
#include <span>

#include "gpu/kernels/frame_reader.hpp"
#include "gpu/kernels/sheet.hpp"
#include "hopsize/analysis.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {

/// What is kept of a bin. A literal imaginary part is not stored.
using Measure = std::function<Complex(const Complex&)>;
using BinSink = std::function<void(Int frame_in_tile, Int bin, const Complex&)>;

/// The spectra of one tile's frames. Frames from `live_frames` on are taken to be silent.
class ForwardTransform {
 public:
  /// Runs all but the last pass, or all that work in scratch memory.
  ForwardTransform(Group& group, const stage::Frame& plan, const PaddedSignal& signal,
                   Int first_frame, Int live_frames, std::optional<int> bins = {});

  /// Hands on each bin of the first `frames` frames of the tile, from registers.
  void finish(const Measure& measure, int parts, Int frames, const BinSink& sink);
  /// Leaves the bins of all frames in the workspace, after a barrier. The rows are then dead.
  /// It holds the first `bins` alone, if given, and lies clear of the first `spared` words.
  Sheet finish_in_workspace(const Measure& measure, int parts, int spared = 0);

  /// Whether these are a few level filters, whose sums each thread can start in its registers.
  [[nodiscard]] bool can_weigh(std::span<const Filter> filters) const;
  /// Finishes that way. The result reads a band's sum for a frame of the tile.
  std::function<Float(Int frame, Int band)> weigh(const Measure& measure,
                                                  std::span<const Filter> filters);

  [[nodiscard]] Bool is_live(Int slot) const;

 private:
  [[nodiscard]] int last_items(const Lines& lines) const;
  void transform_columns(const PaddedSignal& signal);
  void convolve(const PaddedSignal& signal);
  void finish_convolved_rows(const Lines& lines, const Measure& measure, Int frames,
                             const BinSink& sink);
  void finish_convolution(const Measure& measure, int parts, Int frames, const BinSink& sink);

  Group& group_;
  const stage::Frame& plan_;
  Int first_frame_;
  Int live_frames_;
  int bins_;
  detail::Bluestein bluestein_;
};

/// Sums of powers over tiles, in the registers of the threads whose last pass gives the bins.
class BinSums {
 public:
  BinSums(Group& group, int n_fft);

  /// Finishes the transform.
  void add(const ForwardTransform& transform) const;
  /// A sum for each bin of each of a tile's frames, in the place of the rows. Ends in a barrier.
  [[nodiscard]] Sheet gather() const;

 private:
  static int items(const TileShape& shape) { return shape.frames * last_pass_items(shape); }
  void for_each_round(const std::function<void(Int item, const Mutable<float>*)>& body) const;

  Group& group_;
  int n_fft_;
  std::vector<Mutable<float>> sums_;
};

}  // namespace hopsize::gpu
