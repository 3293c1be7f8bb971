#pragma once

// The shapes for a card and a size that nobody has tuned.

#include <vector>

#include "gpu/kernels/tile_shape.hpp"

namespace hopsize::gpu {

/// Every way to split a size into passes that is worth trying, those with the fewest passes first.
std::vector<TileShape> radix_choices(int n_fft, const Limits& limits);

/// Those and their other orders, with and without joined ends.
std::vector<TileShape> radix_variants(const TileRequest& request, const Limits& limits);

/// The likely fastest of them. The layout plays no part, since radices decide the bits.
TileShape radices_by_rule(TileRequest request, const Limits& limits);

/// `shape`'s radices and lane order for this many frames, with the usual threads and registers.
TileShape with_frames(TileShape shape, int frames, const Limits& limits);

/// All shapes with these radices that the rule weighs.
std::vector<TileShape> shape_candidates(const TileRequest& request, const TileShape& radices,
                                        const Limits& limits);

/// Shapes with these radices, in falling order of preference. The last fits any device.
std::vector<TileShape> shapes_by_rule(const TileRequest& request, const TileShape& radices,
                                      const Limits& limits);

}  // namespace hopsize::gpu
