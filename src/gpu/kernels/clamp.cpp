#include "gpu/kernels/clamp.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "gpu/kernels/running_maximum.hpp"

namespace hopsize::gpu {

namespace {

constexpr int kStripRows = 16;

/// Whole strips of a few rows, which memory delivers faster than short stretches of all.
TileKernel clamp_strips(const stage::Clamp& clamp, int rows, TensorType type,
                        const Limits& limits) {
  const int threads = std::min(kStripFrames, group_threads(limits));
  Builder builder("clamp_to_range", threads);
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const Tensor out(builder, "out", ir::Space::output, type, limits);
  const Int frames = min(clip.frames, builder.parameter("out_frames"));
  builder.comment("Raises the levels that were stored before their clip's maximum was known");
  const FinalMaximum maximum(builder, place.clip);
  const Float lowest = maximum.lowest(clamp);
  const int strips = clamp_groups_in_tile(rows, type);
  const Int first_frame = place.part / strips * threads;
  const Int frame = (first_frame + builder.thread_id()).named("frame");
  // No loop: inside one, SwiftShader's compile time doubles with every branch.
  builder.when(frame < frames && maximum.is_pending(first_frame), [&] {
    std::vector<std::pair<Int, Float>> loaded;
    for (int step = 0; step < kStripRows; ++step) {
      // A row past the end repeats the last.
      const Int row = min(place.part % strips * kStripRows + step, rows - 1);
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

int clamp_groups_in_tile(int rows, TensorType out) {
  return out.unit_axis == 1 ? detail::ceil_div(rows, kStripRows) : 1;
}

TileKernel clamp_kernel(const stage::Clamp& clamp, int rows, TensorType type,
                        const Limits& limits) {
  if (type.unit_axis == 1) {
    return clamp_strips(clamp, rows, type, limits);
  }
  Builder builder("clamp_to_range", group_threads(limits));
  const int frames = static_cast<int>(
      std::bit_floor<unsigned>(std::min(std::max(8192 / rows, kLanes), builder.threads())));
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const FeatureStore out(builder, type, limits, frames, place, clip);
  builder.comment("Raises the levels that were stored before their clip's maximum was known");
  const FinalMaximum maximum(builder, place.clip);
  const Float lowest = maximum.lowest(clamp);
  builder.when(out.frames() > 0 && maximum.is_pending(out.first_frame()), [&] {
    for_each_loaded_cell(
        builder, limits, {frames, out.frames(), rows},
        [&](Int frame, Int row) {
          return Complex{out.load(frame, row), 0};
        },
        [&](Int frame, Int row, const Complex& x) {
          builder.when(x.re < lowest, [&] { out.store(frame, row, {lowest, 0}); });
        });
  });
  return {builder.finish(), {.row_radices = {}, .frames = frames}};
}

ir::Kernel clamp_gradient_kernel(const Fusion& fusion, int phase, const Limits& limits) {
  Builder builder("clamp_gradient", group_threads(limits));
  const int threads = builder.threads();
  const GroupPlace place(builder);
  Flow flow(builder, limits, fusion, place.clip);
  flow.read_input("values");
  const Flow::Cell gradient = flow.second();
  const Int cells = declare_clip(builder, place.clip).frames * fusion.values.count;
  const Int out_cells = builder.parameter("out_frames") * fusion.values.count;
  const auto for_each = [&](const std::function<void(Int frame, Int value, Float x)>& body) {
    builder.loop("cell", place.part * threads + builder.thread_id(), cells,
                 kClampGradientGroups * threads, [&](Int cell) {
                   const Int frame = cell / fusion.values.count;
                   const Int value = cell % fusion.values.count;
                   body(frame, value, flow.at(frame, value).re);
                 });
  };
  if (phase == 0) {
    const MaximumMeter meter(builder, place.clip);
    for_each([&](Int, Int, Float x) { meter.count(x); });
    meter.publish();
    return builder.finish();
  }
  const FinalMaximum maximum(builder, place.clip);
  const Float largest = maximum.largest();
  const Float lowest = largest - literal(std::get<stage::ClampGradient>(fusion.stages[0]).range);
  const Floats sums =
      builder.binding<float>("sums", phase == 1 ? ir::Space::output : ir::Space::input) +
      place.clip * (2 * kClampGradientGroups);
  if (phase == 1) {
    const RunningSum of_raised(builder);
    const RunningSum ties(builder);
    for_each([&](Int frame, Int value, Float x) {
      of_raised.add(select(x < lowest, gradient(frame, value).re, 0));
      ties.add(select(equal(x, largest), Float(1), 0));
    });
    const Floats rows = builder.shared<float>("rows", 2 * threads);
    rows.store(builder.thread_id(), of_raised.total());
    rows.store(builder.thread_id() + threads, ties.total());
    builder.shared_barrier();
    sum_rows(builder, rows, 2, threads, threads, [&] { builder.shared_barrier(); });
    for_each_item(builder, 2,
                  [&](Int row) { sums.store(2 * place.part + row, rows[row * threads]); });
    return builder.finish();
  }
  std::array<std::vector<Float>, 2> terms;
  for (int word = 0; word < 2 * kClampGradientGroups; ++word) {
    terms[word % 2].push_back(sums[word]);
  }
  const Float share = (sum_of(terms[0]) / sum_of(terms[1])).named("share");
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  for_each([&](Int frame, Int value, Float x) {
    const Float kept = gradient(frame, value).re + select(equal(x, largest), share, 0);
    out.store(out.index(place.clip, frame, value), select(x < lowest, Float(0), kept));
  });
  const int count = fusion.values.count;
  builder.loop("filled", cells + place.part * threads + builder.thread_id(), out_cells,
               kClampGradientGroups * threads,
               [&](Int cell) { out.store(out.index(place.clip, cell / count, cell % count), 0); });
  return builder.finish();
}

}  // namespace hopsize::gpu
