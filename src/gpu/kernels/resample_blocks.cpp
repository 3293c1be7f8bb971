#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "gpu/kernels/forward_transform.hpp"
#include "gpu/kernels/inverse_transform.hpp"
#include "gpu/kernels/resample.hpp"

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

  ForwardTransform transform(group, frame, signal, first_block, live_blocks);
  const Sheet bins = transform.finish_in_workspace([](const Complex& z) { return z; }, 2, passed,
                                                   backward.words(limits));
  group.reshape(backward);
  inverse_transform(
      group, inverse, [&](Int slot) { return first_block + slot < live_blocks; },
      [&](Int slot, Int bin) {
        const Int own = min(bin, passed - 1);
        const Complex z =
            bins.load(slot, own) * look_up(group, own, passed, [&](int k) { return response[k]; });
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

}  // namespace

TileKernel resample_blocks_kernel(const stage::ResampleBlocks& blocks, DataType signal,
                                  const Limits& limits) {
  const int sizes[] = {blocks.periods * blocks.conversion.down,
                       blocks.periods * blocks.conversion.up};
  TileShape forward = radix_choices(sizes[0], limits).front();
  TileShape backward = radix_choices(sizes[1], limits).front();
  const int frames = limits.short_code ? 1 : std::max(8192 / std::max(sizes[0], sizes[1]), 1);
  forward = with_frames(forward, std::min(frames, limits.max_threads), limits);
  forward.frames_per_thread = 1;
  forward.threads =
      std::max(forward.threads, with_frames(backward, forward.frames, limits).threads);
  forward.resident_groups = std::max(65536 / (64 * forward.threads), 1);
  if (const char* text = std::getenv("HOPSIZE_TRY")) {
    int a[10];
    std::sscanf(text, "%dx%dx%d %dx%dx%d %d %d %d", a, a + 1, a + 2, a + 3, a + 4, a + 5, a + 6,
                a + 7, a + 8);
    forward = {a[0], a[2] > 1 ? std::vector{a[1], a[2]} : std::vector{a[1]}, false, a[6], a[7], 1,
               a[8]};
    backward = {a[3], a[5] > 1 ? std::vector{a[4], a[5]} : std::vector{a[4]}};
  }
  backward.bins_fastest = true;
  while (true) {
    backward.frames = forward.frames;
    backward.threads = forward.threads;
    backward.in_shared = forward.in_shared;
    TileKernel kernel = build_blocks(blocks, signal, forward, backward, limits);
    if (!forward.in_shared || 4 * kernel.workspace_words <= limits.max_shared_bytes) {
      return kernel;
    }
    forward.in_shared = forward.frames > 1;
    forward.frames = std::max(forward.frames / 2, 1);
  }
}

}  // namespace hopsize::gpu
