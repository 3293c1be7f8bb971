#pragma once

#include <algorithm>
#include <vector>

#include "gpu/limits.hpp"

namespace hopsize::gpu {

/// A thread holds at most 64 values: a real DFT of 64, or a complex one of 32. A prime radix may
/// be twice as large.
inline constexpr int kMaxColumnRadix = 64;
inline constexpr int kMaxRowRadix = 32;
/// Where it saves a pass, a whole row may be a DFT of up to twice that.
constexpr bool is_long_row(int radix) {
  return radix == 36 || radix == 40 || radix == 48 || radix == 60 || radix == 64;
}
/// With this many lines, or a multiple, threads of a row pass never meet in a bank.
inline constexpr int kLinesOverBanks = 8;
/// Of a cache line.
inline constexpr int kLineWords = 32;
/// In a shapes file.
inline constexpr int kMaxSavedThreads = 1024;

/// Where a group works: in shared memory; with its rows and what else fits there; or in its own
/// part of a scratch buffer, from which parts of one frame's rows pass through shared memory.
enum class Room { shared, rows_shared, scratch };

/// What follows the forward transform, or that it is the inverse. `bands` is a few wide filters.
enum class TileUse { spectra, filterbank, bands, average, synthesis };

/// How one group transforms a tile of consecutive frames. A frame of N = R x M samples is read as
/// R rows of M columns: a real DFT runs down each column, then a complex FFT along each of the
/// R/2 + 1 rows that this leaves. There is no untangling pass, and no two frames share arithmetic.
struct TileShape {
  /// R; or 1 for Bluestein's convolution, whose length is then M.
  int column_radix = 1;
  /// The passes along a row, whose product is M. None for a kernel without a transform.
  std::vector<int> row_radices;
  /// Rows 0 and R/2 are real, so one real DFT of size 2M can take both, in the place of one row.
  /// Only for a forward transform with an even R and one row pass.
  bool joins_ends = false;
  int frames = 1;
  int threads = 1;
  /// In the column pass. Such frames share window values, and samples where they overlap.
  int frames_per_thread = 1;
  int resident_groups = 0;
  /// Whether consecutive threads of a row pass hold consecutive bins, or consecutive frames.
  bool bins_fastest = false;
  Room room = Room::shared;
  /// M, if each row is a convolution of its own. The row's radices then multiply to its length.
  int convolved_columns = 0;
  /// The rows' real parts pass through shared memory first, and then the imaginary parts through
  /// the same words. That takes two more barriers, and lets twice the frames be under way.
  bool parts_take_turns = false;

  friend bool operator==(const TileShape&, const TileShape&) = default;

  /// Only these decide a frame's bits.
  [[nodiscard]] bool has_radices_of(const TileShape& other) const {
    return column_radix == other.column_radix && row_radices == other.row_radices &&
           joins_ends == other.joins_ends;
  }
  [[nodiscard]] bool is_convolution() const { return column_radix == 1; }
  [[nodiscard]] bool convolves_rows() const { return convolved_columns > 0; }
  [[nodiscard]] int rows() const { return column_radix / 2 + (joins_ends ? 0 : 1); }
  [[nodiscard]] bool can_join_ends() const {
    return column_radix % 2 == 0 && row_radices.size() == 1 &&
           (row_radices[0] <= kMaxRowRadix || is_long_row(row_radices[0]));
  }
  [[nodiscard]] int last_pass() const { return static_cast<int>(row_radices.size()) - 1; }
  /// The independent blocks that the earlier passes have made of a row.
  [[nodiscard]] int blocks_before(int pass) const;
  [[nodiscard]] int row_length() const { return blocks_before(last_pass() + 1); }
  [[nodiscard]] int values_in_registers() const;
  /// A convolution's first pass takes the place of the column pass, unless it is the only one.
  [[nodiscard]] int passes_in_columns() const {
    return is_convolution() && last_pass() > 0 ? 1 : 0;
  }
  /// The samples in a column, and the columns.
  [[nodiscard]] int column_height() const {
    return column_radix * blocks_before(passes_in_columns());
  }
  [[nodiscard]] int columns() const {
    return convolves_rows() ? convolved_columns : row_length() / blocks_before(passes_in_columns());
  }
  /// What the threads share in the column pass.
  [[nodiscard]] int column_items() const { return columns() * frames / frames_per_thread; }
  /// The rows of all frames.
  [[nodiscard]] int lines() const { return rows() * frames; }
  /// Words in one access of the last row pass.
  [[nodiscard]] int access_width(const Limits& limits) const;
  /// An odd number of accesses, so that consecutive lines start in different banks.
  [[nodiscard]] int stride_for(int length, const Limits& limits) const;
  /// In scratch memory, whole cache lines instead.
  [[nodiscard]] int line_stride(const Limits& limits) const;
  /// Cut off far above what fits anywhere, so that a count of bytes cannot overflow.
  [[nodiscard]] int words(const Limits& limits) const;
  /// Whether the bins from this one on are whole outputs of the last pass, each of which has a run
  /// of them. The Nyquist bin comes with the last run.
  [[nodiscard]] bool leaves_out_bins_from(int bin) const;
  /// Whether it is a forward transform whose threads can hold all of a tile's values at once.
  [[nodiscard]] bool can_take_turns(TileUse use = TileUse::spectra) const;
};

struct TileRequest {
  int n_fft = 0;
  int hop = 0;
  TileUse use = TileUse::spectra;
  /// Whether the spectra or features in memory have consecutive frames side by side.
  bool frames_contiguous = false;
  /// Of each bin in memory: 1 for powers. A saved shape serves either.
  int parts = 2;
  /// If a later stage takes whole spectra from the workspace: the words that it makes of each.
  int gathered_words = 0;

  [[nodiscard]] bool gathers() const { return gathered_words > 0; }
  /// Positions within a tile stay far below 2^31.
  [[nodiscard]] int max_frames() const { return std::max((1 << 24) / hop, 1); }
};

/// Threads that the last pass keeps busy for each frame.
int last_pass_items(const TileShape& shape);

/// The sums of powers that a thread keeps from tile to tile, or 0 if they lie in the workspace.
int sums_in_registers(const TileShape& shape);

/// Whether in overlap-add a thread takes one phase of every hop, in straight code.
inline bool adds_by_phase(const TileShape& shape, int hop, int frames_over_sample) {
  constexpr int kMostLoads = 160;
  return hop >= shape.threads / 4 && shape.frames * std::int64_t{frames_over_sample} <= kMostLoads;
}

/// What each thread can have while a multiprocessor holds this many warps.
int registers_of_thread(int warps, const Limits& limits);

/// How many of the `wanted` groups a multiprocessor can hold: at least one.
int groups_that_fit(int wanted, int threads, int shared_bytes, const Limits& limits);

}  // namespace hopsize::gpu
