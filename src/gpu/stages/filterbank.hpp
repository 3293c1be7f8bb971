#pragma once

#include "gpu/kernels/filterbank.hpp"
#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Filterbank& stage) {
  if (flow.gather_directly && flow.weigh_directly(stage.filters)) {
    return;
  }
  const Sheet bins = flow.gather();
  const Filterbank filterbank(*flow.group, stage.filters);
  if (!filterbank.suits_immediates()) {
    flow.read_from(static_cast<int>(stage.filters.size()),
                   [sum = filterbank.apply_tables(bins, flow.frames)](Int frame, Int band) {
                     return Complex{sum(frame, band), 0};
                   });
    return;
  }
  flow.visit = [&flow, filterbank, bins](Flow::Order, const Flow::Sink& sink) {
    filterbank.apply_immediates(bins, flow.frames, [&](Int frame, Int band, Float sum) {
      sink(frame, band, {sum, 0});
    });
  };
  flow.gather_directly = nullptr;
  flow.follows_order = false;
}

}  // namespace hopsize::gpu
