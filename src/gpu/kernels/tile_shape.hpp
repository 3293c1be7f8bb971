#pragma once

#include <algorithm>
#include <vector>

#include "gpu/limits.hpp"

namespace hopsize::gpu {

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
  /// Otherwise the group works in its own part of a scratch buffer.
  bool in_shared = true;

  friend bool operator==(const TileShape&, const TileShape&) = default;

  /// Only these decide a frame's bits.
  [[nodiscard]] bool has_radices_of(const TileShape& other) const {
    return column_radix == other.column_radix && row_radices == other.row_radices &&
           joins_ends == other.joins_ends;
  }
  [[nodiscard]] bool is_convolution() const { return column_radix == 1; }
  [[nodiscard]] int rows() const { return column_radix / 2 + (joins_ends ? 0 : 1); }
  [[nodiscard]] bool can_join_ends() const {
    return column_radix % 2 == 0 && row_radices.size() == 1;
  }
  [[nodiscard]] int row_length() const;
  /// The rows of all frames.
  [[nodiscard]] int lines() const { return rows() * frames; }
  /// Words in one access of the last row pass.
  [[nodiscard]] int access_width(const Limits& limits) const;
  /// An odd number of accesses, so that consecutive lines start in different banks.
  [[nodiscard]] int line_stride(const Limits& limits) const;
  [[nodiscard]] int words(const Limits& limits) const { return 2 * lines() * line_stride(limits); }
};

/// What follows the forward transform, or that it is the inverse. `bands` is a few wide filters.
enum class TileUse { spectra, filterbank, bands, average, synthesis };

struct TileRequest {
  int n_fft = 0;
  int hop = 0;
  TileUse use = TileUse::spectra;
  /// Whether the spectra or features in memory have consecutive frames side by side.
  bool frames_contiguous = false;

  /// Positions within a tile stay far below 2^31.
  [[nodiscard]] int max_frames() const { return std::max((1 << 24) / hop, 1); }
};

/// Every way to split a size into passes that is worth trying, the likely best first.
std::vector<TileShape> radix_choices(int n_fft, const Limits& limits);

/// Threads that the last pass keeps busy for each frame.
int last_pass_items(const TileShape& shape);

/// `shape`'s radices and lane order for this many frames, with the usual threads and registers.
TileShape with_frames(TileShape shape, int frames, const Limits& limits);

/// Shapes with these radices, in falling order of preference. The last needs no shared memory.
std::vector<TileShape> shapes_by_rule(const TileRequest& request, const TileShape& radices,
                                      const Limits& limits);

}  // namespace hopsize::gpu
