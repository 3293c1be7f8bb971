#pragma once

#include "plan/stages/frame.hpp"

namespace hopsize::stage {

/// From samples to the spectra of their frames.
struct Transform : Frame {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): stages are told apart by type.
  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    return {{.count = bins(), .name = "bins", .is_complex = true}, reach};
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): no call is through Frame.
  void add_adjoint(Adjoint& adjoint, const Values& input) const;
};

/// Multiplies DC and Nyquist, the bins that have no mirror image.
struct ScaleEnds {
  int n_fft = 0;
  double factor = 1;

  [[nodiscard]] static Facts facts(const Values& input) { return {input}; }
};

}  // namespace hopsize::stage
