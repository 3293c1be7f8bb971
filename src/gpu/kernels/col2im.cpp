#include "gpu/kernels/col2im.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

using stage::Col2Im;

constexpr int kUnstagedSamples = 1024;
constexpr int kMaxUnrolled = 24;

/// Consecutive samples read consecutive banks if steps lie one stride apart, modulo the banks.
int staged_row_words(const Col2Im& plan, int channels) {
  const int words = channels * plan.kernel_size;
  return plan.stride >= kLanes || words < kLanes
             ? words | 1
             : words + ((plan.stride - words) % kLanes + kLanes) % kLanes;
}

/// Sums tap(steps back, k) over the taps that reach a sample, the earliest step first.
Float gather(Builder& builder, const Col2Im& plan, Int phase,
             const std::function<Float(Int, Int)>& tap) {
  const Mutable<float> sum = builder.variable<float>("sum", 0);
  const int overlap = static_cast<int>(plan.reach().overlap());
  const bool by_step = overlap < plan.kernel_size;
  const int count = by_step ? overlap + 1 : plan.kernel_size;
  const bool all_reach = plan.dilation == 1 && plan.kernel_size % plan.stride == 0;
  const auto add = [&](Int turn) {
    const Int falling = (count - 1) - turn;
    const Int offset = by_step ? phase + falling * plan.stride : falling * plan.dilation;
    const Int k = by_step ? offset / plan.dilation : falling;
    const Bool reaches = all_reach ? Bool(true)
                         : by_step ? equal(offset % plan.dilation, 0) && k < plan.kernel_size
                                   : equal(offset % plan.stride, phase);
    builder.when(reaches,
                 [&] { sum.set(sum.get() + tap(by_step ? falling : offset / plan.stride, k)); });
  };
  for_each_step(builder, 0, count, 1, 8, add);
  return sum.get();
}

}  // namespace

Col2ImPatch col2im_patch(const Col2Im& plan, std::int64_t channels, const Limits& limits) {
  const std::int64_t budget = std::min(limits.max_shared_bytes / 4, 6144);
  const std::int64_t overlap = plan.reach().overlap();
  const std::int64_t widest = std::clamp(plan.stride < 4 ? 64 : 128, plan.kernel_size, 1 << 30);
  const auto most = static_cast<unsigned>(std::min(widest / plan.kernel_size, channels));
  const int tile_channels = static_cast<int>(std::bit_floor(most));
  const std::int64_t room = budget / staged_row_words(plan, tile_channels) - overlap;
  const std::int64_t steps = std::min<std::int64_t>(room, 16384 / plan.stride);
  if (steps < std::max<std::int64_t>(overlap, 1)) {
    return {1, kUnstagedSamples, false};
  }
  return {tile_channels,
          static_cast<int>(std::bit_floor(static_cast<unsigned>(steps))) * plan.stride, true};
}

ir::Kernel col2im_kernel(const Col2Im& plan, Col2ImPatch patch, TensorType columns_type,
                         DataType out_type, const Limits& limits) {
  const int threads = group_threads(limits);
  Builder builder("col2im", threads);
  const GroupPlace place(builder);
  const Tensor columns(builder, "columns", ir::Space::input, columns_type, limits);
  const Tensor out(builder, "out", ir::Space::output, {out_type}, limits);
  const Int steps = builder.parameter("steps");
  const Int channels = builder.parameter("channels");
  const Int length = builder.parameter("length");
  const Int channel_tiles = builder.parameter("channel_tiles");
  const Int first_channel = (place.part % channel_tiles * patch.channels).named("first_channel");
  const Int origin =
      (builder.parameter("first_step") * plan.stride + place.part / channel_tiles * patch.samples)
          .named("origin");
  const Int first_sample = origin - builder.parameter("first_position");
  const int kernel_size = plan.kernel_size;
  const int overlap = static_cast<int>(plan.reach().overlap());

  const auto load_or_zero = [&](Int step, Int column) {
    const Mutable<float> value = builder.variable<float>("value", 0);
    builder.when(step >= 0 && step < steps && column < channels * kernel_size,
                 [&] { value.set(columns.load(columns.index(place.clip, step, column))); });
    return value.get();
  };
  // Cell first + i * threads of a grid, without a division for each where the sizes allow.
  const auto for_each_unrolled = [&](int rows, int row_size, const auto& body) {
    const Int thread = builder.thread_id();
    const int most = copies(limits, kMaxUnrolled);
    for_each_step(builder, thread, rows * row_size, threads, most, [&, base = 0](Int cell) mutable {
      const bool is_regular = rows * row_size <= most * threads;
      if (is_regular && threads % row_size == 0) {
        body(thread / row_size + base / row_size, thread % row_size);
      } else if (is_regular && row_size % threads == 0) {
        body(base / row_size, thread + base % row_size);
      } else {
        body(cell / row_size, cell % row_size);
      }
      base += threads;
    });
  };

  const int row_words = staged_row_words(plan, patch.channels);
  Floats staged;
  if (patch.staged) {
    builder.comment("The columns that reach this group's samples, into shared memory");
    const int rows = patch.samples / plan.stride + overlap;
    staged = builder.shared<float>("staged", rows * row_words);
    const Int first_step = origin / plan.stride - overlap;
    for_each_unrolled(rows, patch.channels * kernel_size, [&](Int row, Int column) {
      staged.store(row * row_words + column,
                   load_or_zero(first_step + row, first_channel * kernel_size + column));
    });
    builder.shared_barrier();
  }
  builder.comment("Overlap-add: each sample is the sum of the values that land on it");
  for_each_unrolled(patch.channels, patch.samples, [&](Int channel, Int position) {
    const Int sample = first_sample + position;
    builder.when(sample >= 0 && sample < length && first_channel + channel < channels, [&] {
      const Int place_in_sum = patch.staged ? position : origin + position;
      const Int step = place_in_sum / plan.stride;
      const Float sum = gather(builder, plan, place_in_sum % plan.stride, [&](Int back, Int k) {
        return patch.staged ? staged[step * row_words + (overlap - back) * row_words +
                                     channel * kernel_size + k]
                            : load_or_zero(step - back, first_channel * kernel_size + k);
      });
      out.store(out.index(place.clip, first_channel + channel, sample), sum);
    });
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
