#pragma once

#include "gpu/kernels/dct.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Dct& dct) {
  !flow.visit&& suits_a_thread(flow.fusion, flow.limits) ? dct_by_frame(flow, dct)
                                                         : dct_from_tables(flow, dct);
  flow.gather_directly = nullptr;
}

}  // namespace hopsize::gpu
