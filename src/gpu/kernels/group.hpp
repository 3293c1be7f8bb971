#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gpu/ir/kernel.hpp"
#include "gpu/kernels/math.hpp"
#include "gpu/kernels/tile_shape.hpp"

namespace hopsize::gpu {

/// A kernel that works tile by tile.
struct TileKernel {
  ir::Kernel kernel;
  TileShape shape;
  /// For each group: in shared memory, and in the binding `workspace`.
  int shared_words = 0;
  int workspace_words = 0;
};

/// What passes work on: the real parts of `count` lines, then their imaginary parts. They are all
/// rows of a tile, or from line `first` on, the blocks that are left of those before `first_pass`.
struct Lines {
  Floats memory;
  int count = 0;
  int stride = 0;
  int first_pass = 0;
  Int first = 0;
  /// Whether `first_pass` itself moves them from or to scratch memory.
  bool passes_copy = false;
  /// Where parts take turns, those that the thread has read of its line. The imaginary parts then
  /// lie in their place.
  std::vector<Float> held_reals = {};

  [[nodiscard]] Floats real_part(Int line) const { return memory + line * stride; }
  [[nodiscard]] Floats imaginary_part(Int line) const { return real_part(line + count); }
};

/// A group's workspace. It starts with the rows of its frames: all real parts, then all imaginary
/// parts, one line for each row of each frame.
class Group {
 public:
  /// The rows get at least `row_words`, which a later shape may need.
  Group(const char* kernel_name, const TileShape& shape, const Limits& limits, int row_words = 0);

  Builder builder;
  TileShape shape;
  const Limits limits;
  /// See Lines.
  std::vector<Float> held_reals;

  /// Lays the rows out anew, for another transform of the same frames.
  void reshape(const TileShape& next);

  void barrier();
  /// Words that nothing else uses.
  Floats allocate(int words);
  /// Words for use once the rows are dead: in their place, past `spared`, if there is room.
  Floats recycle(int words, int spared = 0);
  /// Shared memory, for a group whose rows lie in scratch. Each call gives the same.
  Floats staging(int words);

  [[nodiscard]] Int line(Int slot, Int row) const;
  [[nodiscard]] Int slot_of_line(Int line) const;
  [[nodiscard]] Int row_of_line(Int line) const;
  [[nodiscard]] Lines rows() const {
    return {.memory = memory_,
            .count = shape.lines(),
            .stride = line_stride_,
            .held_reals = held_reals};
  }
  /// Where a frame's row of real samples lies before the column pass, or after its inverse.
  [[nodiscard]] Floats sample_row(Int slot, Int row) const;
  /// One column's cell there. In joined ends, it is the cell that the column's sum goes to.
  [[nodiscard]] Floats sample_cell(Int slot, Int row, Int column) const;
  /// How far a slot's samples lie from the first slot's.
  [[nodiscard]] Int slot_offset(Int slot) const { return line(slot, 0) * line_stride_; }

  [[nodiscard]] Complex load(Int line, Int position) const;
  void store(Int line, Int position, const Complex& value) const;

  /// Entry `index` of a table of `entries` records, laid out for wide, coalesced loads.
  std::vector<Float> look_up(Int index, int entries, int record_size,
                             const std::function<double(int entry, int field)>& value);

  TileKernel finish();

 private:
  Floats shared();
  Floats scratch();

  std::optional<Floats> shared_;
  std::optional<Floats> scratch_;
  Floats memory_;
  int line_stride_;
  int row_words_;
  int shared_words_ = 0;
  int scratch_words_ = 0;
  int recycled_ = 0;
};

/// The kernel of the first shape that fits the device's shared memory, with no more threads than
/// the device allows.
TileKernel first_that_fits(std::span<const TileShape> shapes, const Limits& limits,
                           const std::function<TileKernel(const TileShape&)>& build);

}  // namespace hopsize::gpu
