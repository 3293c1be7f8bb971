#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/options.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

struct SynthesisOptions {
  int n_fft = 2048;
  /// Default: win_length / 4, and at least 1.
  std::optional<int> hop_length = {};
  /// Default: n_fft.
  std::optional<int> win_length = {};
  Window window = {};
  WindowAlign window_align = WindowAlign::center;
  /// `center`, `none` or `same`.
  Padding padding = Padding::center;
};

enum class MagnitudeScale { linear, log };

/// The inverse STFT. The constructor refuses a window and hop that cannot be inverted.
class HOPSIZE_API Synthesis {
 public:
  explicit Synthesis(const SynthesisOptions& options, const Device& device = {});

  /// The natural length of the signal that this many frames give.
  [[nodiscard]] std::int64_t samples(std::int64_t frames) const;

  /// `spectra` is {clips, frames, n_fft/2 + 1}, complex, with any strides. `out` is
  /// {1, clips, length}, of the same precision, with contiguous rows; the signal is cut or
  /// extended with zeros to that length.
  void run(const ConstView& spectra, const View& out, const RunOptions& how = {}) const;

  /// The same from two real arrays of one float type. A log magnitude is a natural logarithm.
  void run_polar(const ConstView& magnitude, const ConstView& phase, const View& out,
                 MagnitudeScale scale = MagnitudeScale::linear, const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
