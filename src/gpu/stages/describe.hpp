#pragma once

#include "gpu/kernels/descriptors.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Describe& describe) { describe_frames(flow, describe); }

}  // namespace hopsize::gpu
