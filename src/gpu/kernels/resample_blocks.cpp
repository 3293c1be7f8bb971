#include <algorithm>

#include "gpu/kernels/forward_transform.hpp"
#include "gpu/kernels/inverse_transform.hpp"
#include "gpu/kernels/resample.hpp"
#include "gpu/kernels/shape_rule.hpp"

namespace hopsize::gpu {

namespace {

TileKernel build_blocks(const stage::ResampleBlocks& blocks, DataType type,
                        const TileShape& forward, const TileShape& backward, const Limits& limits) {
  const stage::Frame frame = blocks.frame();
  const stage::InverseTransform inverse = blocks.inverse();
  const std::vector<std::complex<double>> response = blocks.response();
  const int passed = static_cast<int>(response.size());
  Group group("resample_blocks", forward, limits, backward.words(limits));
  Builder& builder = group.builder;
  const GroupPlace place(builder);
  const Clip clip = declare_clip(builder, place.clip);
  const PaddedSignal signal(builder, frame, type, limits, place.clip, clip);
  const Tensor out(builder, "out", ir::Space::output, {}, limits);
  const Int skipped = builder.parameter("skipped");
  const Int out_frames = builder.parameter("out_frames");
  const Int first_block = (place.part * forward.frames).named("first_block");
  const Int live_blocks = (skipped + clip.frames + (inverse.hop - 1)) / inverse.hop;

  ForwardTransform transform(group, frame, signal, first_block, live_blocks, passed);
  const Sheet bins =
      transform.finish_in_workspace([](const Complex& z) { return z; }, 2, backward.words(limits));
  group.reshape(backward);
  inverse_transform(
      group, inverse, [&](Int slot) { return first_block + slot < live_blocks; },
      [&](Int slot, Int bin) {
        builder.comment_once("Resampling: the filter's response, and zero on the bins above it");
        const Int own = min(bin, passed - 1);
        const Complex z = bins.load(slot, own) * look_up(group, own, passed, 1, [&](int k, int) {
                            return response[k];
                          })[0];
        return Complex{select(bin < passed, z.re, 0), select(bin < passed, z.im, 0)};
      });

  builder.comment("The results that neither end of the transform has touched");
  const Int row = out.index(place.clip, 0, 0);
  for_each_step(builder, builder.thread_id(), forward.frames * inverse.hop, builder.threads(),
                copies(limits, 24), [&](Int cell) {
                  const Int slot = forward.frames == 1 ? 0 : cell / inverse.hop;
                  const Int result = first_block * inverse.hop + cell - skipped;
                  const Float value = windowed_cell(
                      group, inverse, cell - slot * inverse.hop)[group.slot_offset(slot)];
                  builder.when(result >= 0 && result < out_frames, [&] {
                    out.store(row + result, select(result < clip.frames, value, 0));
                  });
                });
  return group.finish();
}

/// The two transforms share a group's registers, so neither should need many.
TileShape small_radices(int size, const Limits& limits) {
  const std::vector<TileShape> choices = radix_choices(size, limits);
  return *std::ranges::min_element(
      choices, {}, [](const TileShape& shape) { return shape.values_in_registers() > 32; });
}

}  // namespace

TileKernel resample_blocks_kernel(const stage::ResampleBlocks& blocks, DataType signal,
                                  const Limits& limits) {
  const int in_size = blocks.periods * blocks.conversion.down;
  const int out_size = blocks.periods * blocks.conversion.up;
  // Small groups, of which many are resident, hide each other's barriers.
  const int frames = limits.short_code ? 1 : std::max(4096 / std::max(in_size, out_size), 1);
  TileShape forward = with_frames(small_radices(in_size, limits), frames, limits);
  TileShape backward = with_frames(small_radices(out_size, limits), frames, limits);
  forward.frames_per_thread = backward.frames_per_thread = 1;
  forward.threads = std::max(forward.threads, backward.threads);
  const int values = std::max(forward.values_in_registers(), backward.values_in_registers());
  forward.resident_groups = groups_that_fit(
      limits.multiprocessor.registers / (detail::round_up(values + 16, 8) * forward.threads),
      forward.threads, 0, limits);
  backward.bins_fastest = true;
  while (true) {
    backward.frames = forward.frames;
    backward.threads = forward.threads;
    backward.resident_groups = forward.resident_groups;
    backward.room = forward.room;
    TileKernel kernel = build_blocks(blocks, signal, forward, backward, limits);
    if (forward.room == Room::scratch || 4 * kernel.shared_words <= limits.max_shared_bytes) {
      return kernel;
    }
    forward.room = forward.frames > 1 ? Room::shared : Room::scratch;
    forward.frames = std::max(forward.frames / 2, 1);
  }
}

}  // namespace hopsize::gpu
