#pragma once

// Validated options as plain data. A plan knows no device and no clip length.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hopsize/analysis.hpp"
#include "hopsize/col2im.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/welch.hpp"

namespace hopsize::detail {

/// Engines read int16 as PCM. This undoes that, exactly.
constexpr double face_value(DataType type) { return type == DataType::int16 ? 32768 : 1; }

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

/// The window includes the options' input_scale, but not int16's 1/32768.
struct FramingPlan : FrameShape {
  /// The sample under the first value of frame 0's window; negative inside the padding.
  std::int64_t first_start = 0;
  /// A clip of L > 0 samples has max(0, floor((L + count_bias) / hop)) frames to compute.
  std::int64_t count_bias = 0;
  PadMode pad_mode = PadMode::constant;
  double preemphasis = 0;
  Detrend detrend = Detrend::none;
  double frame_preemphasis = 0;
};

/// y = log2(max(x + epsilon, floor)) * scale + offset, where a NaN stays a NaN and scale > 0.
struct LogPlan {
  double epsilon = 0;
  double floor = 0;
  double scale = 1;
  double offset = 0;
  /// Then y = max(y, clip's largest y - range). NaNs take no part in the maximum and stay NaN.
  std::optional<double> range;
};

struct AnalysisPlan {
  FramingPlan framing;
  Spectrum spectrum = Spectrum::complex;
  double power = 2;
  double power_epsilon = 0;
  /// Empty for no filterbank. A filter has no zeros at its ends and may have no weights at all.
  std::vector<Filter> filters;
  std::optional<LogPlan> log;
  /// Row-major [values()][bands()]; empty for no DCT.
  std::vector<double> dct;
  /// The rows of a clip with one frame are zero.
  std::optional<Standardization> standardize;
  /// What the result holds past a clip's computed frames.
  double fill = 0;
  bool zero_last_frame = false;
  std::optional<int> fixed_frames;
  Layout layout = Layout::frames_first;
  std::vector<std::string> warnings;

  /// A frame's values before the DCT.
  [[nodiscard]] int bands() const {
    if (spectrum == Spectrum::none) {
      return framing.n_fft;
    }
    return filters.empty() ? framing.bins() : static_cast<int>(filters.size());
  }
  /// A frame's values in the result.
  [[nodiscard]] int values() const {
    return dct.empty() ? bands() : static_cast<int>(dct.size()) / bands();
  }
};

/// From the gradient g of an analysis' result to that of its bins X. For complex results bin k is
/// g[k], doubled at DC and Nyquist. Otherwise it is X[k] (|X[k]|^2 + epsilon)^(power / 2 - 1) times
/// the sum that sources[k] takes over g, or zero where that base is.
struct GradientPlan {
  double power = 2;
  double epsilon = 0;
  /// Empty for complex results.
  std::vector<Filter> sources;
};

/// Frame t adds window[i] * irfft(X_t)[window_offset + i] to position t * hop + i, in rising order
/// of t. Each sum is divided by the sum of window[i]^2 over the same frames, or is zero where
/// that is at most kVanishingEnvelope. The imaginary parts of DC and Nyquist are ignored.
struct SynthesisPlan : FrameShape {
  static constexpr double kVanishingEnvelope = 1e-30;

  /// The position of the result's first sample; may be negative.
  std::int64_t first_position = 0;
  /// T > 0 frames naturally give max(0, T * hop + length_bias) samples.
  std::int64_t length_bias = 0;
  /// Makes this the adjoint of an analysis, whose sums are not divided.
  std::optional<GradientPlan> gradient = {};
};

struct WelchPlan {
  FramingPlan framing;
  /// psd[k] = bin_scale[k] * mean |X_k|^2.
  std::vector<double> bin_scale;
  double bin_hertz = 0;

  [[nodiscard]] std::vector<double> frequencies() const {
    std::vector<double> hertz(framing.bins());
    for (int bin = 0; bin < framing.bins(); ++bin) {
      hertz[bin] = bin * bin_hertz;
    }
    return hertz;
  }
};

using Col2ImPlan = Col2ImOptions;

/// Each throws std::invalid_argument, before any large allocation, for options that it refuses.
AnalysisPlan make_plan(const AnalysisOptions& options);
SynthesisPlan make_plan(const SynthesisOptions& options);
WelchPlan make_plan(const WelchOptions& options, DataType signal = DataType::float32);
Col2ImPlan make_plan(const Col2ImOptions& options);
/// Its positions count from sample `-first_position` of the analysed signal.
SynthesisPlan make_adjoint(const AnalysisPlan& analysis);

}  // namespace hopsize::detail
