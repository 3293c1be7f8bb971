#include "gpu/kernels/peaks.hpp"

#include <algorithm>
#include <limits>

#include "base/arithmetic.hpp"
#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {
namespace {

using ir::bitcast;

constexpr int kFanIn = 16;

int threads_for(int bins, const Limits& limits) {
  return std::min(detail::round_up(bins / 4 + 1, kLanes), group_threads(limits));
}

/// Powers are not negative, so their bits order as they do. A key of -1 is no peak.
struct Candidate {
  Int key;
  Int bin;

  [[nodiscard]] Bool ranks_before(const Candidate& other) const {
    return key > other.key || (equal(key, other.key) && bin < other.bin);
  }
};

class Best {
 public:
  Best(Builder& builder, const Candidate& initial)
      : key_(builder.variable("best_key", initial.key)),
        bin_(builder.variable("best_bin", initial.bin)) {}

  [[nodiscard]] Candidate get() const { return {key_.get(), bin_.get()}; }
  void set(const Candidate& candidate) const {
    key_.set(candidate.key);
    bin_.set(candidate.bin);
  }

 private:
  Mutable<int> key_;
  Mutable<int> bin_;
};

/// The best of all threads' candidates, for every thread.
Candidate best_in_group(Builder& builder, const ir::Memory<int>& ballots, const Candidate& own) {
  const Int thread = builder.thread_id();
  const int teams = detail::ceil_div(builder.threads(), kFanIn);
  const auto cast = [&](Int place, const Candidate& candidate) {
    ballots.store(place * 2, candidate.key);
    ballots.store(place * 2 + 1, candidate.bin);
  };
  const auto best_of = [&](Int first, int count, int step) {
    Candidate best{-1, 0};
    for (int place = 0; place < count * step; place += step) {
      const Candidate next{ballots[first * 2 + place * 2], ballots[first * 2 + (place * 2 + 1)]};
      const Bool wins = next.ranks_before(best);
      best = {select(wins, next.key, best.key), select(wins, next.bin, best.bin)};
    }
    return best;
  };
  cast(thread, own);
  builder.shared_barrier();
  builder.when(thread < teams, [&] {
    cast(thread + builder.threads(), best_of(thread, builder.threads() / teams, teams));
  });
  builder.shared_barrier();
  return best_of(builder.threads(), teams, 1);
}

/// Loads a batch before the first branch, so that a thread waits for memory once in a batch.
void for_each_power(Builder& builder, const Limits& limits, int bins,
                    const std::function<Float(Int)>& power,
                    const std::function<void(Int bin, Float)>& body) {
  const int threads = builder.threads();
  const int batch = std::min(copies(limits, kLoadsInFlight), detail::ceil_div(bins, threads));
  builder.loop("first_bin", builder.thread_id(), bins, batch * threads, [&](Int first) {
    // Past the end, the last bin comes again, which changes no ranking.
    std::vector<std::pair<Int, Float>> loaded;
    for (int step = 0; step < batch; ++step) {
      const Int bin = min(first + step * threads, bins - 1);
      loaded.emplace_back(bin, power(bin));
    }
    for (const auto& [bin, value] : loaded) {
      body(bin, value);
    }
  });
}

/// Above its left neighbour, and above the next different value on its right.
Bool is_local_maximum(Builder& builder, const std::function<Float(Int)>& power, Int bin, int bins) {
  const Float own = power(bin);
  const Mutable<int> falls = builder.variable<int>("falls", 0);
  builder.when(power(max(bin - 1, 0)) < own, [&] {
    builder.loop("next", bin + 1, bins, 1, [&](Int next) {
      const Float other = power(next);
      builder.when(!equal(other, own), [&] {
        falls.set(select(other < own, Int(1), 0));
        builder.exit_loop();
      });
    });
  });
  return falls.get() > 0;
}

}  // namespace

int ranks_in_launch(int bins, const Limits& limits) {
  return std::max(8192 / (bins / threads_for(bins, limits) + 1), 1);
}

ir::Kernel peaks_kernel(const stage::Peaks& plan, int bins, PeakOptions options,
                        const Limits& limits) {
  Builder builder("rank_peaks", threads_for(bins, limits));
  const Int clip = group_number(builder);
  const Tensor psd(builder, "psd", ir::Space::input, {}, limits);
  const Tensor frequencies(builder, "frequencies", ir::Space::output, {}, limits);
  const Tensor powers(builder, "powers", ir::Space::output, {}, limits);
  const ir::Memory<int> cursor = builder.binding<int>("cursors", ir::Space::output) + clip * 2;
  const Int first_rank = builder.parameter("first_rank");
  const Int end_rank = builder.parameter("end_rank");
  // No language has a NaN literal in common with the others.
  const Float not_a_number = builder.parameter<float>("not_a_number");
  const ir::Memory<int> ballots = builder.shared<int>(
      "ballots", 2 * (builder.threads() + detail::ceil_div(builder.threads(), kFanIn)));
  const auto power = [&](Int bin) { return psd.load(psd.index(clip, 0, bin)); };

  const auto store_peak = [&](Int rank, Float bin, Float value) {
    frequencies.store(frequencies.index(clip, 0, rank),
                      (bin - literal(plan.zero_bin)) * literal(plan.bin_hertz));
    powers.store(powers.index(clip, 0, rank), value);
  };
  const auto store_found = [&](Int rank, const Candidate& peak) {
    const Float value = bitcast<float>(peak.key);
    if (!options.interpolate || options.mode == PeakMode::bins) {
      store_peak(rank, ir::convert<float>(peak.bin), value);
      return;
    }
    const Float left = log2(power(peak.bin - 1) / value);
    const Float right = log2(power(peak.bin + 1) / value);
    const Float curvature = left + right;
    const Bool is_parabola = curvature < 0 && curvature > std::numeric_limits<float>::lowest();
    const Float shift = select(is_parabola, (left - right) / curvature * 0.5F, 0);
    const Float gain = select(is_parabola, exp2((right - left) * shift * 0.25F), 1);
    store_peak(rank, ir::convert<float>(peak.bin) + shift, value * gain);
  };

  const Best previous(builder, {std::numeric_limits<int>::max(), 0});
  builder.when(first_rank > 0, [&] { previous.set({cursor[0], cursor[1]}); });
  builder.memory_barrier();
  builder.repeat("turn", end_rank - first_rank, [&](Int turn) {
    builder.comment("The largest peak that ranks after the one before");
    const Int rank = first_rank + turn;
    const Candidate above = previous.get();
    const Best best(builder, {-1, 0});
    for_each_power(builder, limits, bins, power, [&](Int bin, Float value) {
      const Candidate own{bitcast<int>(value), bin};
      builder.when(!is_nan(value) && above.ranks_before(own) && own.ranks_before(best.get()), [&] {
        builder.when(options.mode == PeakMode::bins ? Bool(true)
                                                    : is_local_maximum(builder, power, bin, bins),
                     [&] { best.set(own); });
      });
    });
    const Candidate peak = best_in_group(builder, ballots, best.get());
    previous.set(peak);
    builder.when(equal(builder.thread_id(), 0), [&] {
      builder.when(
          peak.key >= 0, [&] { store_found(rank, peak); },
          [&] { store_peak(rank, not_a_number, 0); });
      cursor.store(0, peak.key);
      cursor.store(1, peak.bin);
    });
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
