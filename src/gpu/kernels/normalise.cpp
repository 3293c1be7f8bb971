#include "gpu/kernels/normalise.hpp"

#include <algorithm>
#include <bit>

#include "gpu/kernels/feature_store.hpp"
#include "gpu/kernels/running_maximum.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;
using ir::convert;

/// Loads that one thread has in flight before it stores.
constexpr int kBatch = 8;

std::optional<Tensor> declare_features(Builder& builder, NormaliseType type, const Limits& limits) {
  if (type.in_place) {
    return {};
  }
  return Tensor(builder, "features", ir::Space::input, {DataType::float32, type.out.unit_axis},
                limits);
}

/// Loads a batch of cells before it hands any on: the compiler cannot move a load past a store
/// to the same array. Cells past the grid repeat its last ones, and are not handed on.
void for_each_loaded_cell(Builder& builder, const Limits& limits, const Grid& grid,
                          const std::function<Float(Int, Int)>& load,
                          const std::function<void(Int, Int, Float)>& body) {
  const int threads = builder.threads();
  const int cells = grid.frames * grid.values;
  const int batch = std::min(copies(limits, kBatch), ceil_div(cells, threads));
  const Int last_frame = grid.used_frames - 1;
  builder.loop("first_cell", builder.thread_id(), cells, batch * threads, [&](Int first) {
    std::vector<std::tuple<Int, Int, Float>> loaded;
    for (int step = 0; step < batch * threads; step += threads) {
      const Int frame = grid.frames_fastest ? first % grid.frames : (first + step) / grid.values;
      const Int value = grid.frames_fastest ? first / grid.frames + step / grid.frames
                                            : (first + step) % grid.values;
      loaded.emplace_back(frame, value, load(min(frame, last_frame), min(value, grid.values - 1)));
    }
    for (const auto& cell : loaded) {
      builder.when(std::get<0>(cell) <= last_frame && std::get<1>(cell) < grid.values,
                   [&] { std::apply(body, cell); });
    }
  });
}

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

int clamp_frames(const detail::AnalysisPlan& plan, const Limits& limits) {
  const int cells = plan.dct.empty() ? 8192 : std::min(4096, limits.max_shared_bytes / 4 - 256);
  const int frames = std::min(std::max(cells / plan.bands(), plan.dct.empty() ? kLanes : 1),
                              group_threads(limits));
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(frames)));
}

constexpr int kStripRows = 16;

bool clamps_in_strips(NormaliseType type) { return type.in_place && type.out.unit_axis == 1; }

/// Whole strips of a few rows, which memory delivers faster than short stretches of all.
TileKernel clamp_strips(const detail::AnalysisPlan& plan, NormaliseType type,
                        const Limits& limits) {
  const int threads = std::min(kStripFrames, group_threads(limits));
  Builder builder("clamp_to_range", threads);
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const Tensor out(builder, "out", ir::Space::output, type.out, limits);
  const Int frames = min(clip.frames, builder.parameter("out_frames"));
  const FinalMaximum maximum(builder, *plan.log, place.clip);
  const Float lowest = maximum.lowest();
  const int strips = clamp_groups_in_tile(plan, type);
  const Int first_frame = place.part / strips * threads;
  const Int frame = (first_frame + builder.thread_id()).named("frame");
  // No loop: inside one, SwiftShader's compile time doubles with every branch.
  builder.when(frame < frames && maximum.is_pending(first_frame), [&] {
    std::vector<std::pair<Int, Float>> loaded;
    for (int step = 0; step < kStripRows; ++step) {
      // A row past the end repeats the last.
      const Int row = min(place.part % strips * kStripRows + step, plan.bands() - 1);
      const Int index = out.index(place.clip, frame, row);
      loaded.emplace_back(index, out.load(index));
    }
    for (const auto& cell : loaded) {
      builder.when(cell.second < lowest, [&] { out.store(cell.first, lowest); });
    }
  });
  return {builder.finish(), {.row_radices = {}, .frames = threads}};
}

}  // namespace

int clamp_groups_in_tile(const detail::AnalysisPlan& plan, NormaliseType type) {
  return clamps_in_strips(type) ? ceil_div(plan.bands(), kStripRows) : 1;
}

TileKernel clamp_kernel(const detail::AnalysisPlan& plan, NormaliseType type,
                        const Limits& limits) {
  if (clamps_in_strips(type)) {
    return clamp_strips(plan, type, limits);
  }
  const int frames = clamp_frames(plan, limits);
  Sheet sheet(frames, plan.bands(), 1, limits);
  const bool in_shared = plan.dct.empty() || 4 * sheet.words() + 4096 <= limits.max_shared_bytes;
  Tile tile("clamp_to_range",
            {.row_radices = {1},
             .frames = frames,
             .threads = group_threads(limits),
             .in_shared = in_shared},
            limits);
  Builder& builder = tile.builder;
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const std::optional<Tensor> features = declare_features(builder, type, limits);
  const FeatureStore out(builder, type.out, limits, frames, place, clip);
  const FinalMaximum maximum(builder, *plan.log, place.clip);
  const Float lowest = maximum.lowest();
  if (!plan.dct.empty()) {
    sheet.memory = tile.allocate(sheet.words());
  }

  const auto load = [&](Int frame, Int band) {
    return features ? features->load(features->index(place.clip, out.first_frame() + frame, band))
                    : out.load(frame, band);
  };
  builder.when(
      out.frames() > 0 && (type.in_place ? maximum.is_pending(out.first_frame()) : true), [&] {
        for_each_loaded_cell(
            builder, limits, out.grid(plan.bands()), load, [&](Int frame, Int band, Float x) {
              if (type.in_place) {
                builder.when(x < lowest, [&] { out.store(frame, band, {lowest, 0}); });
              } else {
                sheet.store(frame, band, {at_least(x, lowest), 0});
              }
            });
      });
  if (!type.in_place) {
    tile.barrier();
    out.store(sheet, plan.dct);
    out.fill_rest(plan.values(), plan.fill);
  }
  return tile.finish();
}

int standardize_rows(TensorType out) { return out.unit_axis == 1 ? 1 : 8; }

ir::Kernel standardize_kernel(const detail::AnalysisPlan& plan, NormaliseType type,
                              const Limits& limits) {
  const int rows = standardize_rows(type.out);
  Builder builder("standardize", std::max(group_threads(limits), rows));
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const std::optional<Tensor> features = declare_features(builder, type, limits);
  const Tensor out(builder, "out", ir::Space::output, type.out, limits);
  const Int out_frames = builder.parameter("out_frames");
  const Bool measure = builder.parameter("measure") > 0;
  const Bool resume = builder.parameter("resume") > 0;
  const Bool apply = builder.parameter("apply") > 0;

  const int lanes = builder.threads() / rows;
  const Int own_row = builder.thread_id() % rows;
  const Int lane = (builder.thread_id() / rows).named("lane");
  const Int row = min(place.part * rows + own_row, plan.values() - 1).named("row");
  const Bool owns_row = place.part * rows + own_row < plan.values();
  const Floats state = builder.binding<float>("moments", ir::Space::output) +
                       (place.clip * plan.values() + row) * kMomentWords;
  const Tensor& source = features ? *features : out;
  const auto load = [&](Int frame) { return source.load(source.index(place.clip, frame, row)); };
  const auto for_each_frame = [&](Int end, const std::function<void(Int, Float)>& body) {
    const int batch = copies(limits, kBatch / 2);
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

  const Standardization& options = *plan.standardize;
  const Float freedom = all.count - literal(options.ddof);
  const Float deviation = sqrt(all.squares / max(freedom, 1) + literal(options.variance_epsilon)) +
                          literal(options.deviation_epsilon);
  const Bool is_degenerate = all.count <= literal(std::max(options.ddof, 1)) || deviation <= 0;
  const Float gain = (1 / deviation).named("gain");
  const Int end = select(apply && owns_row, type.in_place ? clip.frames : out_frames, 0);
  for_each_frame(end, [&](Int frame, Float x) {
    const Float y = select(is_degenerate, Float(0), ((x - all.pivot) - all.mean) * gain);
    out.store(out.index(place.clip, frame, row),
              select(frame < clip.frames, y, literal(plan.fill)));
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
