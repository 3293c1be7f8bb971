#include "gpu/kernels/standardize.hpp"

#include <algorithm>
#include <optional>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

using ir::convert;

/// Of one row, about its first value so that a constant row has no variance at all.
struct Moments {
  Float pivot;
  Float count;
  Float mean;
  Float squares;
};

Moments merge(const Moments& earlier, const Moments& later) {
  const Float count = earlier.count + later.count;
  const Float step = later.mean - earlier.mean;
  const Float share = later.count / max(count, 1);
  return {earlier.pivot, count, fma(step, share, earlier.mean),
          fma(step * step, share * earlier.count, earlier.squares + later.squares)};
}

}  // namespace

ir::Kernel standardize_kernel(const Fusion& fusion, bool in_place, const Limits& limits) {
  const int rows = standardize_rows(fusion.out);
  Builder builder("standardize", std::max(group_threads(limits), rows));
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  std::optional<Tensor> features;
  if (!in_place) {
    features.emplace(builder, "features", ir::Space::input, fusion.input, limits);
  }
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  const Int out_frames = builder.parameter("out_frames");
  const Bool measure = builder.parameter("measure") > 0;
  const Bool resume = builder.parameter("resume") > 0;
  const Bool apply = builder.parameter("apply") > 0;

  const int lanes = builder.threads() / rows;
  const Int own_row = builder.thread_id() % rows;
  const Int lane = (builder.thread_id() / rows).named("lane");
  const Int row = min(place.part * rows + own_row, fusion.values.count - 1).named("row");
  const Bool owns_row = place.part * rows + own_row < fusion.values.count;
  const Floats state = builder.binding<float>("moments", ir::Space::output) +
                       (place.clip * fusion.values.count + row) * kMomentWords;
  const Tensor& source = features ? *features : out;
  const auto load = [&](Int frame) { return source.load(source.index(place.clip, frame, row)); };
  const auto for_each_frame = [&](Int end, const std::function<void(Int, Float)>& body) {
    const int batch = copies(limits, kLoadsInFlight / 2);
    builder.loop("first_frame", lane, end, batch * lanes, [&](Int first) {
      std::vector<Float> loaded;
      for (int step = 0; step < batch; ++step) {
        const Int frame = first + step * lanes;
        loaded.push_back(load(select(frame < end, frame, first)));
      }
      for (int step = 0; step < batch; ++step) {
        builder.when(first + step * lanes < end, [&] { body(first + step * lanes, loaded[step]); });
      }
    });
  };
  const Int measured_frames = select(measure && owns_row, clip.frames, 0);
  const auto sum_over_row = [&](const char* name, const std::function<Float(Float)>& term) {
    const Floats sums = builder.shared<float>(name, rows * (lanes + 1));
    const Mutable<float> sum = builder.variable<float>("sum", 0);
    for_each_frame(measured_frames, [&](Int, Float x) { sum.set(sum.get() + term(x)); });
    sums.store(own_row * (lanes + 1) + lane, sum.get());
    builder.memory_barrier();
    sum_rows(builder, sums, rows, lanes, lanes + 1, [&] { builder.shared_barrier(); });
    return sums[own_row * (lanes + 1)];
  };

  const Mutable<float> pivot = builder.variable<float>("pivot", 0);
  std::vector<Mutable<float>> earlier_fields;
  for (const char* name : {"count", "mean", "squares"}) {
    earlier_fields.push_back(builder.variable<float>(name, 0));
  }
  builder.when(
      resume,
      [&] {
        pivot.set(state[0]);
        for (int field = 0; field < 3; ++field) {
          earlier_fields[field].set(state[field + 1]);
        }
      },
      [&] { builder.when(clip.frames > 0, [&] { pivot.set(load(0)); }); });
  const Moments earlier{pivot.get(), earlier_fields[0].get(), earlier_fields[1].get(),
                        earlier_fields[2].get()};

  builder.comment("The mean first, and then the squares about it");
  Moments own{earlier.pivot, convert<float>(measured_frames), 0, 0};
  own.mean = sum_over_row("sums", [&](Float x) { return x - own.pivot; }) / max(own.count, 1);
  own.squares = sum_over_row("square_sums", [&](Float x) {
    const Float deviation = (x - own.pivot) - own.mean;
    return deviation * deviation;
  });
  const Moments merged = merge(earlier, own);
  const Bool is_first = !resume;
  const Moments all{own.pivot, merged.count, select(is_first, own.mean, merged.mean),
                    select(is_first, own.squares, merged.squares)};
  builder.when(measure && owns_row && equal(lane, 0), [&] {
    int field = 0;
    for (const Float value : {all.pivot, all.count, all.mean, all.squares}) {
      state.store(field++, value);
    }
  });

  builder.comment("Each value less its row's mean, over the row's deviation");
  const Standardization& options = std::get<stage::Standardize>(fusion.stages[0]);
  const Float freedom = all.count - literal(options.ddof);
  const Float deviation = sqrt(all.squares / max(freedom, 1) + literal(options.variance_epsilon)) +
                          literal(options.deviation_epsilon);
  const Bool is_degenerate = all.count <= literal(std::max(options.ddof, 1)) || deviation <= 0;
  const Float gain = (1 / deviation).named("gain");
  const Int end = select(apply && owns_row, in_place ? clip.frames : out_frames, 0);
  for_each_frame(end, [&](Int frame, Float x) {
    const Float y = select(is_degenerate, Float(0), ((x - all.pivot) - all.mean) * gain);
    out.store(out.index(place.clip, frame, row),
              select(frame < clip.frames, y, literal(fusion.fill)));
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
