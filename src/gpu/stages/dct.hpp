#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Dct& dct) {
  Builder& builder = flow.builder;
  const Sheet sheet = flow.gather();
  builder.comment("The DCT");
  // A thread takes several terms, which then share its loads.
  const int width = flow.limits.wide_access ? 4 : 1;
  const int together = copies(flow.limits, 4);
  const int groups = detail::ceil_div(dct.terms, together);
  std::vector<double> weights(groups * together * sheet.values);
  for (int term = 0; term < dct.terms; ++term) {
    for (int band = 0; band < sheet.values; ++band) {
      weights[(term / together * sheet.values + band) * together + term % together] =
          dct.matrix[term * sheet.values + band];
    }
  }
  const auto add_block = [=, matrix = builder.table(weights), step = std::min(width, together)](
                             Int frame, Int group, Int first, int count) {
    std::vector<Float> sums(together);
    for (int band = 0; band < count; ++band) {
      const Float value = sheet.load(frame, first + band).re;
      for (int own = 0; own < together; own += step) {
        const std::vector<Float> loaded =
            matrix.load((group * sheet.values + first + band) * together + own, step);
        for (int word = 0; word < step; ++word) {
          sums[own + word] = fma(value, loaded[word], sums[own + word]);
        }
      }
    }
    return sums;
  };
  flow.gather_directly = nullptr;
  flow.follows_order = true;
  flow.visit = [=, &flow, &builder, terms = dct.terms](Flow::Order order, const Flow::Sink& sink) {
    const Grid grid = {sheet.frames, flow.frames, groups, order != Flow::Order::values_fastest};
    for_each_cell(builder, grid, [&](Int frame, Int group) {
      // Compensating whole blocks keeps a long sum accurate at little cost.
      const int block = std::max(copies(flow.limits, 32), 8);
      const int whole = sheet.values / block * block;
      std::vector<RunningSum> totals;
      std::generate_n(std::back_inserter(totals), together, [&] { return RunningSum(builder); });
      builder.loop("band", 0, whole, block, [&](Int first) {
        const std::vector<Float> sums = add_block(frame, group, first, block);
        for (int own = 0; own < together; ++own) {
          totals[own].add(sums[own]);
        }
      });
      const std::vector<Float> rest = add_block(frame, group, whole, sheet.values - whole);
      for (int own = 0; own < together; ++own) {
        const Int term = group * together + own;
        builder.when(terms % together == 0 ? Bool(true) : term < terms, [&] {
          sink(frame, term, {totals[own].total() + rest[own], 0});
        });
      }
    });
  };
}

}  // namespace hopsize::gpu
