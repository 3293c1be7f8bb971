#include "gpu/kernels/running_maximum.hpp"

#include <limits>

namespace hopsize::gpu {
namespace {

constexpr float kNoLevel = std::numeric_limits<float>::lowest();

ir::Memory<std::uint32_t> declare_maxima(Builder& builder, ir::Space space, Int clip) {
  const auto maxima = builder.binding<std::uint32_t>("maxima", space);
  return maxima + clip * builder.parameter("maxima_stride");
}

Int strip_word(Int frame) { return frame / kStripFrames + 1; }

Float lowest_level(UInt key, const detail::LogPlan& log) {
  return (from_order_key(key) - literal(*log.range)).named("lowest");
}

}  // namespace

RunningMaximum::RunningMaximum(Tile& tile, const detail::LogPlan& log, const GroupPlace& place,
                               Int frames)
    : builder_(tile.builder),
      maxima_(declare_maxima(builder_, ir::Space::atomic, place.clip)),
      lowest_(tile.allocate(1)),
      largest_(builder_.variable("largest", Float(kNoLevel))) {
  builder_.comment("The last thread, which has the least to do, reads the clip's maximum so far");
  builder_.when(equal(builder_.thread_id(), builder_.threads() - 1) && frames > 0, [&] {
    const UInt key = max(maxima_[0], order_key(kNoLevel)).named("key");
    lowest_.store(0, lowest_level(key, log));
    const Int first_frame = place.part * tile.shape.frames;
    builder_.atomic_max(maxima_, strip_word(first_frame), key ^ ~0U);
    if (kStripFrames % tile.shape.frames != 0) {
      builder_.atomic_max(maxima_, strip_word(first_frame + frames - 1), key ^ ~0U);
    }
  });
}

void RunningMaximum::publish() const { builder_.atomic_max(maxima_, 0, order_key(largest_.get())); }

FinalMaximum::FinalMaximum(Builder& builder, const detail::LogPlan& log, Int clip)
    : maxima_(declare_maxima(builder, ir::Space::input, clip)),
      key_(maxima_[0]),
      lowest_(lowest_level(key_, log)) {}

Bool FinalMaximum::is_pending(Int frame) const { return (maxima_[strip_word(frame)] ^ ~0U) < key_; }

}  // namespace hopsize::gpu
