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

Float lowest_level(UInt key, const stage::Clamp& clamp) {
  return (from_order_key(key) - literal(clamp.range)).named("lowest");
}

}  // namespace

MaximumMeter::MaximumMeter(Builder& builder, Int clip)
    : builder_(builder),
      maxima_(declare_maxima(builder, ir::Space::atomic, clip)),
      largest_(builder.variable("largest", Float(kNoLevel))) {}

void MaximumMeter::publish() const { builder_.atomic_max(maxima_, 0, order_key(largest_.get())); }

RunningMaximum::RunningMaximum(Group& group, const stage::Clamp& clamp, const GroupPlace& place,
                               Int frames)
    : MaximumMeter(group.builder, place.clip), lowest_(group.allocate(1)) {
  builder_.comment("The last thread, which has the least to do, reads the clip's maximum so far");
  builder_.when(equal(builder_.thread_id(), builder_.threads() - 1) && frames > 0, [&] {
    const UInt key = max(maxima_[0], order_key(kNoLevel)).named("key");
    lowest_.store(0, lowest_level(key, clamp));
    const Int first_frame = place.part * group.shape.frames;
    builder_.atomic_max(maxima_, strip_word(first_frame), key ^ ~0U);
    if (kStripFrames % group.shape.frames != 0) {
      builder_.atomic_max(maxima_, strip_word(first_frame + frames - 1), key ^ ~0U);
    }
  });
}

void RunningMaximum::raise(Flow& flow) const {
  const Float lowest = lowest_[0].named("lowest");
  flow.map([this, lowest, honors_nans = flow.limits.honors_nans](const Complex& z, Int, Int) {
    explain(z, "Each level counts for the maximum, and is raised to that so far, less the range");
    count(z.re);
    return Complex{honors_nans ? select(z.re < lowest, lowest, z.re) : at_least(z.re, lowest), 0};
  });
}

FinalMaximum::FinalMaximum(Builder& builder, Int clip)
    : maxima_(declare_maxima(builder, ir::Space::input, clip)), key_(maxima_[0]) {}

Float FinalMaximum::lowest(const stage::Clamp& clamp) const { return lowest_level(key_, clamp); }

Bool FinalMaximum::is_pending(Int frame) const { return (maxima_[strip_word(frame)] ^ ~0U) < key_; }

}  // namespace hopsize::gpu
