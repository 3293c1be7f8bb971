#pragma once

#include "gpu/kernels/tile_shape.hpp"

namespace hopsize::gpu {

/// The words of shared memory that a kernel of this shape is likely to need.
int likely_shared_words(const TileRequest& request, const TileShape& shape, const Limits& limits);

/// How many groups a multiprocessor holds if the compiler cannot be told.
int groups_of_shader(const TileRequest& request, const TileShape& shape, const Limits& limits);

/// An estimate of a multiprocessor's cycles for each frame, good only for comparing shapes.
double shape_cost(const TileRequest& request, const TileShape& shape, const Limits& limits);

}  // namespace hopsize::gpu
