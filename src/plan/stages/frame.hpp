#pragma once

#include <algorithm>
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

/// The zeros that a clip gets at its end, as Framing describes them.
struct Extension {
  std::int64_t added = 0;
  std::int64_t least = 0;
  std::int64_t multiple = 1;

  bool operator==(const Extension&) const = default;

  /// A Count is an integer or a formula.
  template <class Count>
  [[nodiscard]] Count of(const Count& length) const {
    using std::max;
    const Count longer = least > added ? max(length + added, Count(least)) : length + added;
    return multiple > 1 ? (longer + (multiple - 1)) / multiple * multiple : longer;
  }
};

/// From samples to windowed frames. The window includes input_scale, but not int16's 1/32768.
struct Frame : FrameShape {
  /// Its items are the samples under a window.
  Reach reach = {};
  PadMode pad_mode = PadMode::constant;
  double preemphasis = 0;
  Detrend detrend = Detrend::none;
  double frame_preemphasis = 0;
  Extension extension = {};

  [[nodiscard]] Facts facts(const Values& /*input*/) const { return {{n_fft, "samples"}, reach}; }

  void add_adjoint(Adjoint& adjoint, const Values& input) const;
  /// The rest of an adjoint: from whole frames and the window's weights, or without `weights` from
  /// the samples under the window, already weighted.
  void add_adjoint_of_frames(Adjoint& adjoint, std::vector<double> weights) const;
  /// The end of one, from a sum at each position that the frames cover, or if `is_padded` is false
  /// at each sample.
  void add_adjoint_of_clip(Adjoint& adjoint, bool is_padded) const;
};

/// The adjoint of padding. Item p of the input is position `first` + p of the padded clip, and
/// adds to the item that it repeats.
struct Unpad {
  std::int64_t first = 0;
  PadMode pad_mode = PadMode::edge;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

/// The adjoint of extending or cutting a clip, and of pre-emphasis: x[n] - coefficient * x[n + 1],
/// where x is zero past its end.
struct Unemphasize {
  double coefficient = 0;

  [[nodiscard]] static Facts facts(const Values& input) { return on_whole_arrays(input); }
};

}  // namespace hopsize::stage
