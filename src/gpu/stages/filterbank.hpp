#pragma once

#include "gpu/kernels/filterbank.hpp"
#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Filterbank& stage) {
  if (flow.gather_directly && flow.weigh_directly(stage.filters)) {
    return;
  }
  flow.visit = [&flow, &stage, bins = flow.gather()](Flow::Order, const Flow::Sink& sink) {
    Filterbank(*flow.group, stage.filters)
        .apply(bins, flow.frames, [&](Int frame, Int band, Float sum) {
          sink(frame, band, {sum, 0});
        });
  };
  flow.gather_directly = nullptr;
  flow.follows_order = false;
}

}  // namespace hopsize::gpu
