#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

/// About their middles, in turn, as a DCT's are. Those of its adjoint are not.
inline bool rows_are_even_and_odd(const stage::Dct& dct, int values) {
  for (int term = 0; term < dct.terms; ++term) {
    const std::span row = std::span(dct.matrix).subspan(term * values, values);
    const double tolerance = 1e-12 * std::abs(row[0]);
    if (!std::equal(row.begin(), row.end(), row.rbegin(), [&](double a, double b) {
          return std::abs(term % 2 == 0 ? a - b : a + b) <= tolerance;
        })) {
      return false;
    }
  }
  return values % 2 == 0;
}

inline void fuse(Flow& flow, const stage::Dct& dct) {
  Builder& builder = flow.builder;
  const Sheet sheet = flow.gather();
  builder.comment("The DCT");
  // A thread takes several terms, which then share its loads.
  const int width = flow.limits.wide_access ? 4 : 1;
  const int together = copies(flow.limits, 4);
  // Folding a frame in the middle halves the matrix, whose loads take most of the time. The groups
  // of terms are then even and odd in turn.
  const int ways = rows_are_even_and_odd(dct, sheet.values) ? 2 : 1;
  const int length = sheet.values / ways;
  const int groups = ways * detail::ceil_div(dct.terms, ways * together);
  std::vector<double> weights(groups * together * length);
  for (int term = 0; term < dct.terms; ++term) {
    const int group = term / (ways * together) * ways + term % ways;
    for (int band = 0; band < length; ++band) {
      weights[(group * length + band) * together + term / ways % together] =
          dct.matrix[term * sheet.values + band];
    }
  }
  const auto add_block = [=, matrix = builder.table(weights), step = std::min(width, together)](
                             Int frame, Int group, Int first, int count) {
    std::vector<Float> sums(together);
    const Float sign = ways == 1 ? 0 : select(equal(group % 2, 0), Float(1), -1);
    for (int band = 0; band < count; ++band) {
      const Float mirrored = sheet.load(frame, -first + (sheet.values - 1 - band)).re;
      const Float value = fma(mirrored, sign, sheet.load(frame, first + band).re);
      for (int own = 0; own < together; own += step) {
        const std::vector<Float> loaded =
            matrix.load((group * length + first + band) * together + own, step);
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
      const int whole = length / block * block;
      std::vector<RunningSum> totals;
      std::generate_n(std::back_inserter(totals), together, [&] { return RunningSum(builder); });
      builder.loop("band", 0, whole, block, [&](Int first) {
        const std::vector<Float> sums = add_block(frame, group, first, block);
        for (int own = 0; own < together; ++own) {
          totals[own].add(sums[own]);
        }
      });
      const std::vector<Float> rest = add_block(frame, group, whole, length - whole);
      for (int own = 0; own < together; ++own) {
        const Int term = (group / ways * together + own) * ways + group % ways;
        builder.when(terms % (together * ways) == 0 ? Bool(true) : term < terms, [&] {
          sink(frame, term, {totals[own].total() + rest[own], 0});
        });
      }
    });
  };
}

}  // namespace hopsize::gpu
