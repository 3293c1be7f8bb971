#pragma once

#include "plan/stages/frame.hpp"

namespace hopsize::stage {

/// From the samples of one or more signals to the spectra of their frames, signal after signal. A
/// complex signal's two parts are transformed as real signals, and their bins then joined.
struct Transforms : Frame {
  /// Else a real signal has its n_fft/2 + 1 bins alone.
  bool is_two_sided = true;
  /// Bin k is the sum with exp(+2 pi i k n / n_fft).
  bool is_inverse = false;

  [[nodiscard]] int bins_of_signal() const { return is_two_sided ? n_fft : bins(); }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): stages are told apart by type.
  [[nodiscard]] Facts facts(const Values& input) const {
    return {{.count = input.count * bins_of_signal(), .name = "bins", .is_complex = true}, reach};
  }
};

}  // namespace hopsize::stage
