#include "gpu/kernels/dct.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace hopsize::gpu {
namespace {

/// Folding a frame in the middle halves the matrix: 2 if its rows are even and odd in turn, as a
/// DCT's are, and 1 for its adjoint.
int folds(const stage::Dct& dct, int values) {
  for (int term = 0; term < dct.terms; ++term) {
    const std::span row = std::span(dct.matrix).subspan(term * values, values);
    const double tolerance = 1e-12 * std::abs(row[0]);
    if (!std::equal(row.begin(), row.end(), row.rbegin(), [&](double a, double b) {
          return std::abs(term % 2 == 0 ? a - b : a + b) <= tolerance;
        })) {
      return 1;
    }
  }
  return 2 - values % 2;
}

/// Compensating whole blocks keeps a long sum accurate at little cost.
int block_length(const Limits& limits) { return std::max(copies(limits, 32), 8); }

}  // namespace

bool has_dct_by_frame(const Fusion& fusion, const Limits& limits) {
  constexpr std::size_t kMostWeights = 5120;
  constexpr int kMostValues = 128;
  const auto other = std::ranges::find_if_not(fusion.stages, [&](const stage::Stage& stage) {
    return facts_of(stage, fusion.values).is_pointwise;
  });
  const auto* dct = other == fusion.stages.end() ? nullptr : std::get_if<stage::Dct>(&*other);
  return dct != nullptr && dct->matrix.size() <= kMostWeights &&
         fusion.values.count <= kMostValues && fusion.input.unit_axis == 1 &&
         fusion.out.unit_axis == 1 && !limits.short_code;
}

void dct_by_frame(Flow& flow, const stage::Dct& dct) {
  Builder& builder = flow.builder;
  const int count = flow.values.count;
  const int ways = folds(dct, count);
  const int block = block_length(flow.limits);
  const auto term_of = [=, &builder, &dct](std::span<const Float> x, int term) {
    const RunningSum total(builder);
    Float sum = 0;
    for (int band = 0; band < count / ways; ++band) {
      const Float sign = ways == 1 ? 0.F : term % 2 == 0 ? 1.F : -1.F;
      sum = fma(fma(x[count - 1 - band], sign, x[band]), literal(dct.matrix[term * count + band]),
                sum);
      if ((band + 1) % block == 0) {
        total.add(std::exchange(sum, 0));
      }
    }
    return total.total() + sum;
  };
  flow.follows_order = false;
  flow.visit = [=, &flow, &builder, &dct, at = flow.at](Flow::Order, const Flow::Sink& sink) {
    builder.comment("The DCT of each thread's frame");
    const Int frame = builder.thread_id();
    builder.when(frame < flow.frames, [&] {
      std::vector<Float> x(count);
      for (int band = 0; band < count; ++band) {
        x[band] = at(flow.first_frame + frame, band).re;
      }
      for (int term = 0; term < dct.terms; ++term) {
        sink(frame, term, {term_of(x, term), 0});
      }
    });
  };
}

void dct_from_tables(Flow& flow, const stage::Dct& dct) {
  Builder& builder = flow.builder;
  const Sheet sheet = flow.gather();
  builder.comment("The DCT");
  // A thread takes several terms, which then share its loads.
  const int width = flow.limits.wide_access ? 4 : 1;
  const int together = copies(flow.limits, 4);
  // The groups of terms are even and odd in turn.
  const int ways = folds(dct, sheet.values);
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
  flow.follows_order = true;
  flow.visit = [=, &flow, &builder, terms = dct.terms](Flow::Order order, const Flow::Sink& sink) {
    const Grid grid = {sheet.frames, flow.frames, groups, order != Flow::Order::values_fastest};
    for_each_cell(builder, grid, [&](Int frame, Int group) {
      const int block = block_length(flow.limits);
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
