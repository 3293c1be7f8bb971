#pragma once

#include <functional>
#include <span>

#include "gpu/kernels/feature_store.hpp"
#include "gpu/kernels/fusion.hpp"

namespace hopsize::gpu {

/// The values that one stage hands to the next in a kernel under construction. Nothing is recorded
/// until something asks for them, so that stages fuse.
class Flow {
 public:
  /// A frame here is counted from the start of the launch, as the tensors count it.
  using Cell = std::function<Complex(Int frame, Int value)>;
  using Map = std::function<Complex(const Complex&, Int frame, Int value)>;
  /// And here from the start of the tile.
  using Sink = std::function<void(Int frame_in_tile, Int value, const Complex&)>;

  /// How threads should share the cells. For the workspace, nothing else in it may be in use.
  enum class Order { frames_fastest, values_fastest, into_workspace };

  Flow(Builder& code, const Limits& device, const Fusion& stages, Int clip_number)
      : builder(code), limits(device), fusion(stages), values(stages.values), clip(clip_number) {}
  Flow(Group& owner, const Fusion& stages, Int clip_number, Int first, Int count);

  /// Starts from a tensor of this name, and if the input has two parts, from `second_part` too.
  void read_input(const char* name);
  /// Declares `second_part`, for a stage that reads it as a gradient.
  Cell second();
  /// One of the present stage's: a literal, or a parameter if the fusion takes numbers.
  Float number(const char* name, double value) {
    return fusion.takes_numbers ? builder.parameter<float>(name) : literal(value);
  }
  /// Runs the `fuse` of each.
  void fuse(std::span<const stage::Stage> stages);

  void map(const Map& change);
  /// The values are from now on these, which can be had in any order.
  void read_from(int count, const Cell& cell_in_tile);
  void for_each(Order order, const Sink& sink) const;
  /// All values in the workspace, after a barrier.
  Sheet gather();
  void store(const FeatureStore& out);

  Builder& builder;
  const Limits& limits;
  const Fusion& fusion;
  detail::Values values;
  Int clip;
  /// These are there unless the kernel has its own way through the frames.
  Group* group = nullptr;
  Int first_frame;
  Int frames;
  /// In an array_kernel: the clip, and where its first result's items start.
  Clip extent = {};
  Int first_start;
  /// In an analysis: a sample under a frame's window; or past the clip's ends the nearest one.
  std::function<Float(Int frame_in_tile, Int index, bool repeats_ends)> sample;

  /// The values come from one of these two: any cell from memory, or each cell once.
  Cell at;
  std::function<void(Order, const Sink&)> visit;
  /// If not, `visit` always takes frames fastest.
  bool follows_order = true;
  /// A better way to `gather`, if there is one.
  std::function<Sheet()> gather_directly;
  /// While there is, some filters need no `gather` either. Says whether it has applied them.
  std::function<bool(std::span<const Filter>)> weigh_directly;
};

/// Loads a batch of cells before it hands any on: the compiler cannot move a load past a store
/// to the same array. Cells past the grid repeat its last ones, and are not handed on.
void for_each_loaded_cell(Builder& builder, const Limits& limits, const Grid& grid,
                          const Flow::Cell& load, const Flow::Sink& sink);

}  // namespace hopsize::gpu
