#pragma once

#include "gpu/kernels/dct.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Dct& dct) {
  if (!flow.visit && has_dct_by_frame(flow.fusion, flow.limits)) {
    dct_by_frame(flow, dct);
  } else {
    dct_from_tables(flow, dct);
  }
  flow.gather_directly = nullptr;
}

}  // namespace hopsize::gpu
