#pragma once

#include <optional>
#include <vector>

namespace hopsize {

// clang-format off
/// Kaldi's `povey`, and every window of scipy.signal.get_window.
enum class WindowShape {
  hann, hamming, blackman, boxcar, povey, kaiser, barthann, bartlett, blackmanharris, bohman,
  chebwin, cosine, dpss, exponential, flattop, gaussian, general_cosine, general_gaussian,
  general_hamming, kaiser_bessel_derived, lanczos, nuttall, parzen, taylor, triang, tukey,
};
// clang-format on

struct Window {
  WindowShape shape = WindowShape::hann;
  /// False gives the symmetric window.
  bool periodic = true;
  /// The parameter of both Kaiser windows.
  double beta = 0;
  /// If not empty, the window itself: win_length values.
  std::vector<double> values = {};
  /// Those of any other shape, in SciPy's order. An exponential's centre may be NaN, for the
  /// middle.
  std::vector<double> parameters = {};
};

/// Where a window shorter than n_fft sits in its frame.
enum class WindowAlign { center, left };

/// Where frames lie in a clip of L samples.
enum class Padding {
  /// n_fft/2 samples on each side.
  center,
  /// None; a frame needs n_fft samples.
  none,
  /// (n_fft - hop)/2 on each side. In synthesis, (win_length - hop)/2 is trimmed from each end.
  same,
  /// None; a frame needs only win_length samples, as with Kaldi's snip_edges=true.
  kaldi_snip,
  /// (L + hop/2)/hop frames, each centred on its hop, as with Kaldi's snip_edges=false.
  kaldi_center,
  /// n_fft - hop on the left alone, so that frame t ends with hop t, as in causal models.
  left,
};

/// What padding holds, named as in numpy.pad.
enum class PadMode { constant, reflect, edge, symmetric };

/// What is removed from each frame before its window.
enum class Detrend { none, constant, linear };

/// Whisper and NeMo drop the last centred frame; LFM2-Audio keeps its place and zeroes it.
enum class LastFrame { keep, drop, zero };

/// `soxr_hq` has soxr's response: flat to 0.9137 of the lower Nyquist frequency, and 120 dB down
/// from that frequency on. The others are torchaudio's short filters.
enum class ResampleFilter { soxr_hq, sinc_interp_hann, sinc_interp_kaiser };

/// How a clip becomes windowed frames.
struct Framing {
  int n_fft = 2048;
  /// Default: win_length / 4, and at least 1.
  std::optional<int> hop_length = {};
  /// Default: n_fft.
  std::optional<int> win_length = {};
  Window window = {};
  WindowAlign window_align = WindowAlign::center;
  double input_scale = 1;
  /// y[0] = x[0], y[n] = x[n] - preemphasis * x[n-1], over the clip, before padding.
  double preemphasis = 0;
  Padding padding = Padding::center;
  PadMode pad_mode = PadMode::constant;
  Detrend detrend = Detrend::none;
  /// The same filter inside each frame, the first sample being its own predecessor (Kaldi).
  double frame_preemphasis = 0;
  LastFrame last_frame = LastFrame::keep;
  /// Added to the padding on each side; may be negative.
  int pad_left = 0;
  int pad_right = 0;
  /// Without a `pad_to`, a clip first gets `pad_end` zeros, then more up to `min_length`, and then
  /// more up to a multiple of `length_multiple`.
  int pad_end = 0;
  int min_length = 0;
  int length_multiple = 1;
};

}  // namespace hopsize
