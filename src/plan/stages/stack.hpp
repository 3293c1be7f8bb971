#pragma once

#include "plan/stages/frame.hpp"

namespace hopsize::stage {

/// Adds each of a stacked frame's parts to the position that it was taken from.
struct Unstack {
  int frames = 1;
  int stride = 1;

  [[nodiscard]] Facts facts(const Values& input) const {
    return on_whole_arrays({input.count / frames});
  }
};

/// Every `stride` frames, `frames` consecutive ones side by side. Stacks that overlap are centred,
/// with the clip's first and last frame repeated; otherwise only whole ones count.
struct Stack {
  int frames = 1;
  int stride = 1;

  [[nodiscard]] Reach reach() const {
    const bool overlaps = frames > stride;
    return {.hop = stride,
            .span = frames,
            .first = overlaps ? -((frames - 1) / 2) : 0,
            .bias = overlaps ? stride - 1 : stride - frames};
  }

  [[nodiscard]] Facts facts(const Values& input) const { return {{input.count * frames}, reach()}; }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add(Unstack{frames, stride}, Items::covered);
    adjoint.add(Unpad{reach().first, PadMode::edge});
  }
};

}  // namespace hopsize::stage
