#pragma once

#include <functional>

#include "gpu/kernels/row_pass.hpp"
#include "plan/stages/inverse_transform.hpp"

namespace hopsize::gpu {

using BinSource = std::function<Complex(Int slot, Int bin)>;

/// Leaves the windowed frames of a tile in its workspace, after a barrier. Frames that are not
/// live are zero, and their bins are not asked for. `after_reading` is for rows in shared memory,
/// and runs once all bins are in.
void inverse_transform(
    Group& group, const stage::InverseTransform& plan, const SlotFilter& is_live,
    const BinSource& source, const Builder::Block& after_reading = [] {});

/// Where the first slot's value under window[index + later] then lies; see Group::slot_offset.
Floats windowed_cell(const Group& group, const stage::InverseTransform& plan, Int index,
                     int later = 0);

}  // namespace hopsize::gpu
