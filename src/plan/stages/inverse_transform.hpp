#pragma once

#include "plan/stages/frame.hpp"

namespace hopsize::stage {

/// From spectra to samples. Frame t adds window[i] * irfft(X_t)[window_offset + i] to position
/// t * hop + i, in rising order of t. The imaginary parts of DC and Nyquist are ignored.
struct InverseTransform : FrameShape {
  static constexpr double kVanishingEnvelope = 1e-30;

  Reach reach = {};
  /// Each sum is divided by its envelope, the sum of window[i]^2 over the same frames, or is zero
  /// where that is at most kVanishingEnvelope.
  bool divides = true;

  [[nodiscard]] Facts facts(const Values& /*input*/) const { return {{1, "samples"}, reach}; }

  void add_adjoint(Adjoint& adjoint, const Values& input) const;
};

/// From the gradient of an inverse transform's samples to that of the sums at all its positions.
struct DivideByEnvelope {
  InverseTransform inverse;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

}  // namespace hopsize::stage
