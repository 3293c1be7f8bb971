#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/options.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

/// `raw` is the mean of |X|^2. All three double every bin but DC and an even size's Nyquist.
enum class Scaling { density, spectrum, raw };

/// Named and defaulted as in scipy.signal.welch.
struct WelchOptions {
  double fs = 1;
  Window window = {};
  int nperseg = 256;
  /// Default: nperseg / 2.
  std::optional<int> noverlap = {};
  /// Default: nperseg.
  std::optional<int> nfft = {};
  Detrend detrend = Detrend::constant;
  Scaling scaling = Scaling::density;
};

/// `maxima` ranks the bins above both neighbours (a plateau counts at its lowest bin, the two
/// end bins never); `bins` ranks every bin.
enum class PeakMode { maxima, bins };

struct PeakOptions {
  PeakMode mode = PeakMode::maxima;
  /// Refines each maximum by a parabola through the logarithms of its three bins.
  bool interpolate = false;
};

/// The k largest peaks, largest first, the lower bin first on a tie. Both are {1, clips, k}.
/// Places left over hold frequency NaN and power 0.
struct Peaks {
  View frequencies;
  View powers;
};

/// Welch's power spectral density. Results are float32, or float64 for double-precision input,
/// with contiguous rows.
class HOPSIZE_API Welch {
 public:
  explicit Welch(const WelchOptions& options, const Device& device = {});

  /// The frequency of each of the nfft/2 + 1 bins.
  [[nodiscard]] std::vector<double> frequencies() const;

  /// `input` is a signal, {1, clips, samples}, of at least nperseg samples, or its complex
  /// spectra, {clips, frames, bins}; either with any strides. `psd` is {1, clips, bins}.
  void run(const ConstView& input, const View& psd, const RunOptions& how = {}) const;

  /// The same from spectra whose real and imaginary parts lie apart.
  void run_split(const ConstView& real, const ConstView& imaginary, const View& psd,
                 const RunOptions& how = {}) const;

  /// The peaks of what `run` would give.
  void run_peaks(const ConstView& input, const Peaks& peaks, const PeakOptions& options = {},
                 const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
