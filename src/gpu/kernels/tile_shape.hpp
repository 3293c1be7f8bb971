#pragma once

#include <vector>

#include "gpu/limits.hpp"

namespace hopsize::gpu {

/// How one group transforms a tile of consecutive frames. A frame of N = R x M samples is read as
/// R rows of M columns: a real DFT runs down each column, then a complex FFT along each of the
/// R/2 + 1 rows that this leaves. There is no untangling pass, and no two frames share arithmetic.
struct TileShape {
  /// R; or 1 for Bluestein's convolution, whose length is then M.
  int column_radix = 1;
  /// The passes along a row, whose product is M.
  std::vector<int> row_radices;
  int frames = 1;
  int threads = 1;
  /// In the column pass. Such frames share window values, and samples where they overlap.
  int frames_per_thread = 1;
  int resident_groups = 0;
  /// Whether consecutive threads of a row pass hold consecutive bins, or consecutive frames.
  bool bins_fastest = false;
  /// Otherwise the group works in its own part of a scratch buffer.
  bool in_shared = true;

  [[nodiscard]] bool is_convolution() const { return column_radix == 1; }
  [[nodiscard]] int rows() const { return column_radix / 2 + 1; }
  [[nodiscard]] int row_length() const;
  /// The rows of all frames.
  [[nodiscard]] int lines() const { return rows() * frames; }
  /// Words in one access of the last row pass.
  [[nodiscard]] int access_width(const Limits& limits) const;
  /// An odd number of accesses, so that consecutive lines start in different banks.
  [[nodiscard]] int line_stride(const Limits& limits) const;
  [[nodiscard]] int words(const Limits& limits) const { return 2 * lines() * line_stride(limits); }
};

/// What follows the forward transform, or that it is the inverse.
enum class TileUse { spectra, filterbank, average, synthesis };

struct TileRequest {
  int n_fft = 0;
  int hop = 0;
  TileUse use = TileUse::spectra;
  /// Whether the spectra or features in memory have consecutive frames side by side.
  bool frames_contiguous = false;
};

/// Shapes in falling order of preference. The last needs no shared memory.
std::vector<TileShape> tile_shapes(const TileRequest& request, const Limits& limits);

}  // namespace hopsize::gpu
