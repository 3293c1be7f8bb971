#include <algorithm>
#include <bit>

#include "gpu/kernels/dct.hpp"
#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

namespace {

TileKernel build(const Fusion& fusion, const TileShape& shape, const Limits& limits,
                 const ArrayKernelEnd& end) {
  Group group(end ? "measure" : "convert", shape, limits);
  Builder& builder = group.builder;
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const FeatureStore out(builder, fusion.out, limits, shape.frames, place, clip);
  Flow flow(group, fusion, place.clip, out.first_frame(), out.frames());
  flow.extent = clip;
  flow.first_start = builder.parameter("first_start");
  flow.read_input("values");
  flow.fuse(fusion.stages);
  if (end) {
    end(flow);
  } else {
    flow.store(out);
    out.fill_rest(flow.values.count, fusion.fill);
  }
  return group.finish();
}

}  // namespace

TileKernel array_kernel(const Fusion& fusion, const Limits& limits, const ArrayKernelEnd& end) {
  constexpr int kCells = 4096;
  constexpr int kLeastFrames = 16;
  detail::Values values = fusion.values;
  int widest = values.count;
  bool has_sheets = false;
  for (const stage::Stage& stage : fusion.stages) {
    const detail::Facts facts = facts_of(stage, values);
    values = facts.values;
    widest = std::max(widest, values.count);
    has_sheets = has_sheets || !(facts.is_pointwise || facts.is_alone);
  }
  TileShape shape = {.row_radices = {}, .threads = group_threads(limits)};
  // A thread keeps to one frame, unless each is a single value that stays in a register.
  shape.frames =
      widest == 1 && !has_sheets
          ? kCells / 2
          : std::min<int>(std::bit_floor<unsigned>(std::max(kCells / widest, kLeastFrames)),
                          shape.threads);
  if (has_dct_by_frame(fusion, limits)) {
    shape.frames = shape.threads = std::min(shape.threads, 128);
  }
  while (true) {
    TileKernel kernel = build(fusion, shape, limits, end);
    if (4 * kernel.shared_words <= limits.max_shared_bytes) {
      return kernel;
    }
    shape.room = shape.frames > 1 ? Room::shared : Room::scratch;
    shape.frames = std::max(shape.frames / 2, 1);
  }
}

}  // namespace hopsize::gpu
