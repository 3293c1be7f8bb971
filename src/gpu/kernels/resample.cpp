#include "gpu/kernels/resample.hpp"

#include <algorithm>
#include <map>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

namespace {

using detail::Reach;
using Samples = std::function<Float(Int position)>;

/// The quotient and the remainder of result * hop by per, whose product may need more than 32 bits.
class Positions {
 public:
  Positions(Builder& builder, const Reach& reach)
      : hop_(static_cast<int>(reach.hop)),
        per_(static_cast<int>(reach.per)),
        is_small_(reach.hop * reach.per < (std::int64_t{1} << 31)) {
    std::vector<int> pairs;
    for (int entry = 0; !is_small_ && entry < kDigits << kDigitBits; ++entry) {
      const std::int64_t product =
          (std::int64_t{entry % (1 << kDigitBits)} << (entry >> kDigitBits) * kDigitBits) * hop_;
      // No launch reaches a quotient that is too large.
      pairs.push_back(static_cast<int>(std::min<std::int64_t>(product / per_, 1 << 30)));
      pairs.push_back(static_cast<int>(product % per_));
    }
    if (!is_small_) {
      of_digits_ = builder.table(pairs);
    }
  }

  [[nodiscard]] std::pair<Int, Int> of(Int result) const {
    Int quotient = is_small_ ? result / per_ * hop_ : 0;
    Int rest = is_small_ ? result % per_ * hop_ : 0;
    for (int digit = 0; !is_small_ && digit < kDigits; ++digit) {
      const Int entry =
          ((result >> digit * kDigitBits) & ((1 << kDigitBits) - 1)) + (digit << kDigitBits);
      quotient = quotient + of_digits_[2 * entry];
      rest = rest + of_digits_[2 * entry + 1];
    }
    return {quotient + rest / per_, rest % per_};
  }

 private:
  static constexpr int kDigits = 4;
  static constexpr int kDigitBits = 8;

  int hop_;
  int per_;
  bool is_small_;
  ir::Memory<int> of_digits_;
};

/// With one phase, the weights are literals, and a thread's consecutive results share their loads.
std::vector<Float> filter_unrolled(const Samples& sample, std::span<const double> weights, int hop,
                                   int results) {
  std::vector<Float> sums(results);
  for (int position = 0; position < (results - 1) * hop + std::ssize(weights); ++position) {
    const Float x = sample(position).named("x");
    for (int result = 0; result < results; ++result) {
      if (const int tap = position - result * hop; tap >= 0 && tap < std::ssize(weights)) {
        sums[result] = fma(x, literal(weights[tap]), sums[result]);
      }
    }
  }
  return sums;
}

/// Weights lie as [term][tap][row], so that neighbouring threads read neighbouring ones.
Float filter_by_table(Builder& builder, const Samples& sample, const Floats& weights,
                      const stage::Resample::Table& table, int taps, Float fraction) {
  // Compensating whole blocks keeps a long sum accurate at little cost.
  constexpr int kBlock = 16;
  const auto block_sum = [&](Int first, int count) {
    Float sum = 0;
    for (int step = 0; step < count; ++step) {
      Float weight = 0;
      for (int term = table.terms - 1; term >= 0; --term) {
        weight = fma(weight, fraction, weights[(first + (term * taps + step)) * table.rows]);
      }
      sum = fma(sample(first + step), weight, sum);
    }
    return sum;
  };
  const int whole = taps / kBlock * kBlock;
  const RunningSum sum(builder);
  builder.loop("tap", 0, whole, kBlock, [&](Int first) { sum.add(block_sum(first, kBlock)); });
  return sum.total() + block_sum(whole, taps - whole);
}

}  // namespace

TileKernel resample_kernel(const stage::Resample& resample, DataType type, const Limits& limits) {
  const Reach reach = resample.reach();
  const stage::Resample::Table table = resample.table();
  const int taps = static_cast<int>(reach.span);
  const int threads = group_threads(limits);
  const int budget = std::min(limits.max_shared_bytes / 4, 8192);
  // An odd number, so that threads start in different banks.
  constexpr int kTogether = 7;
  const bool is_unrolled = reach.per == 1 && taps <= 96 && !limits.short_code &&
                           reach.most_items(kTogether * threads) + kTogether * threads <= budget;
  const int results = threads * (is_unrolled ? kTogether : reach.hop > 4 * reach.per ? 1 : 4);
  const std::int64_t items = reach.most_items(results);

  Builder builder("resample", threads);
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const Tensor signal(builder, "signal", ir::Space::input, {type}, limits);
  const Tensor out(builder, "out", ir::Space::output, {}, limits);
  const Int skipped = builder.parameter("skipped");
  const Int out_frames = builder.parameter("out_frames");
  const Positions positions(builder, reach);
  const Int first = (place.part * results).named("first_result");
  const Int origin = positions.of(first + skipped).first.named("origin");
  const Int start = (builder.parameter("first_start") + origin).named("start");

  Samples sample = [&](Int position) {
    const Int at = start + position;
    const Float x = signal.load(signal.index(place.clip, 0, max(min(at, clip.stored - 1), 0)));
    return select(at >= 0 && at < clip.stored, x, 0);
  };
  if (items <= budget) {
    builder.comment("The samples that this group's results need, into shared memory");
    const Floats staged = builder.shared<float>("staged", static_cast<int>(items));
    for_each_step(builder, builder.thread_id(), static_cast<int>(items), threads,
                  copies(limits, 32),
                  [&](Int position) { staged.store(position, sample(position)); });
    builder.shared_barrier();
    sample = [staged](Int position) { return staged[position]; };
  }
  const auto for_each_result = [&](const std::function<Float(Int)>& value) {
    for_each_step(builder, builder.thread_id(), results, threads, is_unrolled ? kTogether : 1,
                  [&](Int own) {
                    builder.when(first + own < out_frames, [&] {
                      out.store(out.index(place.clip, 0, first + own),
                                select(first + own < clip.frames, value(own), 0));
                    });
                  });
  };

  builder.comment("Resampling: each result is a sum of samples times the taps of its phase");
  if (is_unrolled) {
    const Floats sums = builder.shared<float>("sums", results);
    const Int own = builder.thread_id() * kTogether;
    const int hop = static_cast<int>(reach.hop);
    int index = 0;
    for (const Float sum :
         filter_unrolled([&](Int position) { return sample(own * hop + position); }, table.weights,
                         hop, kTogether)) {
      sums.store(own + index++, sum);
    }
    builder.shared_barrier();
    for_each_result([&](Int result) { return sums[result]; });
  } else {
    std::vector<double> by_tap(table.weights.size());
    for (std::size_t cell = 0; cell < by_tap.size(); ++cell) {
      const std::size_t in_row = table.terms * taps;
      by_tap[cell % in_row * table.rows + cell / in_row] = table.weights[cell];
    }
    const Floats weights = builder.table(by_tap);
    const int per = static_cast<int>(reach.per);
    for_each_result([&](Int own) {
      const Int result = first + own + skipped;
      const std::pair<Int, Int> position = positions.of(result);
      const Int fine = position.second * table.rows;
      const Float fraction = fma(ir::convert<float>(fine % per), literal(1.0 / per), -0.5F);
      return filter_by_table(
          builder, [&](Int tap) { return sample(position.first - origin + tap); },
          weights + (table.terms == 1 ? result % per : fine / per), table, taps, fraction);
    });
  }
  return {builder.finish(), {.row_radices = {}, .frames = results}};
}

}  // namespace hopsize::gpu
