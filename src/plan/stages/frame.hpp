#pragma once

#include <cstdint>
#include <vector>

#include "hopsize/options.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

/// A frame is n_fft values: zeros, but for window.size() samples from window_offset on.
/// Samples outside the window are never read, so a NaN there spoils nothing.
struct FrameShape {
  int n_fft = 0;
  int hop = 0;
  int window_offset = 0;
  std::vector<double> window;

  [[nodiscard]] int win_length() const { return static_cast<int>(window.size()); }
  [[nodiscard]] int bins() const { return n_fft / 2 + 1; }
};

/// From samples to windowed frames. The window includes input_scale, but not int16's 1/32768.
struct Frame : FrameShape {
  /// Its items are the samples under a window.
  Reach reach = {};
  PadMode pad_mode = PadMode::constant;
  double preemphasis = 0;
  Detrend detrend = Detrend::none;
  double frame_preemphasis = 0;

  [[nodiscard]] Facts facts(const Values& /*input*/) const { return {{n_fft, "samples"}, reach}; }
};

/// The adjoint of padding. Item p of the input is position `first` + p of the padded clip, and
/// adds to the item that it repeats.
struct Unpad {
  std::int64_t first = 0;
  PadMode pad_mode = PadMode::edge;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

}  // namespace hopsize::stage
