#pragma once

#include "gpu/kernels/math.hpp"

namespace hopsize::gpu {

/// One clip's extent within a launch, on the host (int) or in the kernel (Int).
template <class T>
struct BasicClip {
  /// Samples in memory; zeros follow up to `length`, and the padding after that.
  T stored;
  T length;
  T frames;
  /// The frames from here on hold only zeros, and need no transform.
  T live_frames;
};

using Clip = BasicClip<Int>;

/// From parameters of the fields' names or, if `ragged` is set, from `clip_table`.
inline Clip declare_clip(Builder& builder, Int index) {
  const ir::Memory<int> table = builder.binding<int>("clip_table", ir::Space::input);
  const Bool ragged = builder.parameter("ragged") > 0;
  std::vector<Mutable<int>> fields;
  for (const char* name : {"stored", "length", "frames", "live_frames"}) {
    fields.push_back(builder.variable(std::string("clip_") + name, builder.parameter(name)));
  }
  builder.when(ragged, [&] {
    for (int field = 0; field < 4; ++field) {
      fields[field].set(table[index * 4 + field]);
    }
  });
  return {fields[0].get(), fields[1].get(), fields[2].get(), fields[3].get()};
}

/// Work may be split over several launches, each of which sets `first_group`.
inline Int group_number(Builder& builder) {
  return (builder.parameter("first_group") + builder.group_id()).named("group");
}

/// Which clip a group works on, and which part of it. Declares `groups_per_clip`.
struct GroupPlace {
  Int clip;
  Int part;

  /// Clip after clip.
  explicit GroupPlace(Builder& builder) {
    const Int group = group_number(builder);
    const Int groups_per_clip = builder.parameter("groups_per_clip");
    clip = (group / groups_per_clip).named("clip");
    part = (group - clip * groups_per_clip).named("part");
  }

  /// The clips take turns with `turn_parts` parts each. A clip with more parts than that must have
  /// a multiple of it. Declares `clip_count` too.
  GroupPlace(Builder& builder, int turn_parts) {
    const Int group = group_number(builder);
    const Int groups_per_clip = builder.parameter("groups_per_clip");
    const Int clips = builder.parameter("clip_count");
    // Either order then takes one division by a parameter, which is slow.
    const Bool in_turns = (groups_per_clip > turn_parts).named("in_turns");
    const Int dividend = select(in_turns, group / turn_parts, group);
    const Int divisor = select(in_turns, clips, groups_per_clip);
    const Int whole = dividend / divisor;
    const Int rest = dividend - whole * divisor;
    clip = select(in_turns, rest, whole).named("clip");
    part = select(in_turns, whole * turn_parts + group % turn_parts, rest).named("part");
  }
};

}  // namespace hopsize::gpu
