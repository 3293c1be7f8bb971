#include "gpu/kernels/feature_store.hpp"

namespace hopsize::gpu {

FeatureStore::FeatureStore(Builder& builder, TensorType type, const Limits& limits, int tile_frames,
                           const GroupPlace& place, const Clip& clip)
    : builder_(builder),
      out_(builder, "out", ir::Space::output, type, limits),
      frames_contiguous_(type.unit_axis == 1),
      tile_frames_(tile_frames),
      clip_(place.clip),
      first_frame_((place.part * tile_frames).named("first_frame")),
      frames_(min(clip.frames - first_frame_, tile_frames).named("tile_frames")),
      out_frames_(builder.parameter("out_frames")) {}

void FeatureStore::fill_rest(int values, double fill) const {
  builder_.comment("Frames past the clip's own");
  const Int first = max(frames_, 0);
  const Int count = min(out_frames_ - first_frame_, tile_frames_) - first;
  builder_.when(count > 0, [&] {
    builder_.loop("cell", builder_.thread_id(), count * values, builder_.threads(), [&](Int cell) {
      const Int frame = frames_contiguous_ ? cell % count : cell / values;
      const Int value = frames_contiguous_ ? cell / count : cell % values;
      store(first + frame, value, {literal(fill), 0});
    });
  });
}

}  // namespace hopsize::gpu
