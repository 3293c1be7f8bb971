#pragma once

// The steps of an Analysis that work in notes, and the estimate of their tuning.

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/options.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

/// librosa's constant-Q transform, in place of the Fourier transform. Of the framing it takes the
/// hop (512 by default), the window's shape, the pad mode and the input's scale.
struct ConstantQ {
  int n_bins = 84;
  int bins_per_octave = 12;
  /// The lowest bin in hertz, before tuning. Default: C1.
  double fmin = 32.70319566257483;
  /// Multiplies each filter's length.
  double filter_scale = 1;
  /// The order of the norm that each filter has 1 in; may be infinite.
  std::optional<double> norm = 1.0;
  /// The share of a filter's spectrum, by magnitude, that is left out.
  double sparsity = 0.01;
  /// Divides each bin by the root of its filter's length.
  bool scale = true;
};

/// Folds the bins of either transform into pitch classes, as librosa does.
struct Chroma {
  int n_chroma = 12;
  /// The order of the norm that each frame has 1 in, unless it is silent; may be infinite.
  std::optional<double> norm = std::numeric_limits<double>::infinity();
  /// Classes below this become zero first.
  std::optional<double> threshold = {};
  /// False starts the classes at A.
  bool base_c = true;
  /// Fourier bins are weighted by a Gaussian, in octaves above 27.5 Hz.
  double ctroct = 5;
  std::optional<double> octwidth = 2.0;
  /// Constant-Q bins are first convolved with this, unless it is empty.
  std::vector<double> window = {};
};

struct TuningOptions {
  double sr = 22050;
  Framing framing = {};
  /// Of the magnitudes of a signal's spectra. librosa's `chroma_stft` takes 2.
  double power = 1;
  /// The step of the result, in bins.
  double resolution = 0.01;
  int bins_per_octave = 12;
  /// Peaks count from `fmin` up to `fmax`, in hertz.
  double fmin = 150;
  double fmax = 4000;
  /// A peak must exceed this share of its frame's maximum, or else `ref` itself.
  double threshold = 0.1;
  std::optional<double> ref = {};
};

/// How far music lies from A440, in bins, from -0.5 up to 0.5: librosa's `estimate_tuning`. All
/// clips of a call give one estimate together, or none if they have no peak. A call waits for its
/// result. Any number of threads may run a plan at once.
class HOPSIZE_API TuningEstimator {
 public:
  explicit TuningEstimator(const TuningOptions& options = {}, const Device& device = {});

  /// From {1, clips, samples}.
  [[nodiscard]] std::optional<double> run(const ConstView& signal,
                                          const RunOptions& how = {}) const;
  /// From the magnitudes of real or complex {clips, frames, bins}.
  [[nodiscard]] std::optional<double> run_spectra(const ConstView& spectra,
                                                  const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
