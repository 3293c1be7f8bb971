#pragma once

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Dct& dct) {
  Builder& builder = flow.builder;
  const Sheet sheet = flow.gather();
  builder.comment("The DCT");
  flow.read_from(dct.terms, [&builder, sheet, matrix = builder.table(dct.matrix)](Int frame,
                                                                                  Int term) {
    // Compensating whole blocks keeps a long sum accurate at little cost.
    constexpr int kBlock = 8;
    const auto block_sum = [&](Int first, int count) {
      Float sum = 0;
      for (int band = 0; band < count; ++band) {
        const Float weight = matrix[term * sheet.values + first + band];
        sum = fma(sheet.load(frame, first + band).re, weight, sum);
      }
      return sum;
    };
    const int whole = sheet.values / kBlock * kBlock;
    const RunningSum sum(builder);
    builder.loop("band", 0, whole, kBlock, [&](Int first) { sum.add(block_sum(first, kBlock)); });
    return Complex{sum.total() + block_sum(whole, sheet.values - whole), 0};
  });
}

}  // namespace hopsize::gpu
