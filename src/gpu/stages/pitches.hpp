#pragma once

#include <algorithm>
#include <vector>

#include "gpu/kernels/frame_fold.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Pitches& pitches) {
  const Sheet sheet = flow.gather();
  flow.builder.comment("The peaks");
  const Floats largest = largest_in_frames(flow, sheet);
  flow.read_from(pitches.slots(), [&pitches, sheet, largest](Int frame, Int slot) {
    const auto at = [&](Int bin) { return sheet.load(frame, min(bin, sheet.values - 1)).re; };
    // Only the higher of the slot's two bins can be a peak.
    const Int lower = 2 * slot + pitches.first_bin;
    const Int bin = select(at(lower + 1) > at(lower), lower + 1, lower).named("bin");
    const Float left = at(bin - 1);
    const Float own = at(bin);
    const Float right = at(bin + 1);
    const Float least =
        pitches.floor ? literal(*pitches.floor) : largest[frame] * literal(pitches.share);
    const Bool is_peak = bin < pitches.end_bin && own > least && own > left && own >= right;
    const Float curve = right + left - own * 2;
    const Float slope = (right - left) * 0.5F;
    const Float shift = select(abs(slope) < abs(curve), -slope / curve, 0);
    const Float note =
        fma(log2(ir::convert<float>(bin) + shift), literal(pitches.notes), literal(pitches.offset));
    const Float cell =
        min(floor((note - floor(note)) * literal(pitches.cells)), literal(pitches.cells - 1));
    return Complex{select(is_peak, fma(slope * shift, 0.5F, own), 0), select(is_peak, cell, 0)};
  });
}

/// Each thread has counters of its own, so none waits for another.
inline ir::Kernel count_pitches_kernel(const Fusion& fusion, const Limits& limits) {
  using stage::CountPitches;
  const int threads = std::min(group_threads(limits), kLanes);
  Builder builder("count_pitches", threads);
  const Tensor slots(builder, "slots", ir::Space::input, fusion.input, limits);
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  const Floats counters = builder.shared<float>("counters", CountPitches::kBuckets * threads);
  const Int block = group_number(builder);
  const Int end = min(builder.parameter("stored"), (block + 1) * CountPitches::kBlock);
  const Int least_key = builder.parameter("least_key");
  const Int shift = builder.parameter("shift");
  const Int first_cell = builder.parameter("first_cell");
  const Floats own = counters + builder.thread_id();
  builder.loop("bucket", 0, CountPitches::kBuckets, 1,
               [&](Int bucket) { own.store(bucket * threads, 0); });
  const int batch = copies(limits, 2 * kLoadsInFlight);
  const Int start = block * CountPitches::kBlock + builder.thread_id();
  builder.loop("slot", start, end, batch * threads, [&](Int first) {
    std::vector<Complex> loaded(batch);
    for (int step = 0; step < batch; ++step) {
      loaded[step] = slots.load_complex(slots.index(0, min(first + step * threads, end - 1), 0));
    }
    for (int step = 0; step < batch; ++step) {
      const Int key = ir::bitcast<int>(loaded[step].re);
      builder.when(first + step * threads < end && key >= max(least_key, 1), [&] {
        const Int bucket = select(first_cell < 0, (key - least_key) >> shift,
                                  ir::convert<int>(loaded[step].im) - first_cell);
        builder.when(bucket >= 0 && bucket < CountPitches::kBuckets,
                     [&] { own.store(bucket * threads, own[bucket * threads] + 1); });
      });
    }
  });
  builder.shared_barrier();
  for_each_item(builder, CountPitches::kBuckets, [&](Int bucket) {
    const Mutable<float> count = builder.variable<float>("count", 0);
    // Each starts in a bank of its own.
    builder.loop("thread", 0, threads, 1, [&](Int thread) {
      count.set(count.get() + counters[bucket * threads + (thread + bucket) % threads]);
    });
    out.store(out.index(0, block, bucket), count.get());
  });
  return builder.finish();
}

/// For one clip.
inline void launch(Piece& piece, Section& own, const stage::CountPitches& /*stage*/) {
  Launch launch(piece.launcher, piece.kernel(own, 0, [&](const Context& fitted) {
    return count_pitches_kernel(piece.fusion(own, own), fitted.limits);
  }));
  launch.bind("slots", own.input).bind("out", own.out).set("stored", own.clip.stored);
  launch.set("least_key", piece.tally.least_key).set("shift", piece.tally.shift);
  launch.set("first_cell", piece.tally.first_cell.value_or(-1)).run(own.results);
}

}  // namespace hopsize::gpu
