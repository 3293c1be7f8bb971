#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "hopsize/synthesis.hpp"

namespace hopsize {

struct GriffinLimOptions {
  SynthesisOptions synthesis = {};
  /// Of each round's forward transform.
  PadMode pad_mode = PadMode::constant;
  int n_iter = 32;
  double momentum = 0.99;
};

/// A signal from the magnitudes of its spectra, by the fast Griffin-Lim algorithm.
class HOPSIZE_API GriffinLim {
 public:
  explicit GriffinLim(const GriffinLimOptions& options, const Device& device = {});

  /// The natural length of the signal that this many frames give.
  [[nodiscard]] std::int64_t samples(std::int64_t frames) const;

  /// `magnitudes` is {clips, frames, n_fft/2 + 1}, float32 or float64. `out` is {1, clips, length},
  /// of that type, and its length must give as many frames. The first guess is `start`, which is
  /// like `out`, or else has the phases of noise from `seed`. The call waits for its result.
  void run(const ConstView& magnitudes, const View& out, const std::optional<ConstView>& start = {},
           int seed = 0, const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
