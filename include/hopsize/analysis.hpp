#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopsize/descriptors.hpp"
#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/music.hpp"
#include "hopsize/options.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

/// What is taken from each frame. Only `power` can go on to the later steps.
enum class Spectrum {
  /// No transform: the n_fft windowed samples.
  none,
  complex,
  /// max(|X|^2 + power_epsilon, power_floor)^(power / 2).
  power,
  /// ln(1 + |X|) of all bins, then the real and then the imaginary parts of
  /// X / sqrt(max(|X|^2, power_floor)).
  phasor,
};

/// `slaney` and `htk` triangles are linear in hertz, `kaldi` triangles in mels.
enum class MelScale { slaney, htk, kaldi };

enum class MelNorm { slaney, none };

struct MelFilters {
  int n_mels = 128;
  double fmin = 0;
  /// Default: sr / 2.
  std::optional<double> fmax = {};
  MelScale scale = MelScale::slaney;
  MelNorm norm = MelNorm::slaney;
  /// No warning about filters that cover no bin, for a model that was trained with some.
  bool allow_empty = false;
  /// In place of `norm`: each filter's p-norm is 1, for this p > 0, which may be infinite.
  std::optional<double> norm_order = {};
};

/// One row of a filterbank: a weighted sum of consecutive bins.
struct Filter {
  int first_bin = 0;
  std::vector<double> weights = {};
};

enum class LogBase { e, ten };

/// y = multiplier * log(max(x + epsilon, floor)); y = max(y, clip's maximum - top);
/// y = (y + shift) / divisor.
struct Logarithm {
  LogBase base = LogBase::e;
  double multiplier = 1;
  double epsilon = 0;
  double floor = 0;
  std::optional<double> top = {};
  double shift = 0;
  double divisor = 1;
};

/// The first n_mfcc terms of the DCT-II. Term k is multiplied by
/// 1 + lifter / 2 * sin(pi * (k + lifter_offset) / lifter).
struct Cepstrum {
  int n_mfcc = 20;
  /// False gives SciPy's unnormalised transform.
  bool orthonormal = true;
  double lifter = 0;
  /// Default: 0, as in Kaldi, after Kaldi's mel filters; otherwise 1, as in librosa.
  std::optional<int> lifter_offset = {};
  /// From 1 to 4, as in scipy.fft.dct.
  int dct_type = 2;
};

/// Each row over one clip's own frames:
/// (x - mean) / (sqrt(variance + variance_epsilon) + deviation_epsilon).
struct Standardization {
  int ddof = 1;
  double variance_epsilon = 0;
  double deviation_epsilon = 1e-5;
  /// False only subtracts the mean.
  bool divides = true;
};

/// Appends each frame's differences up to this order, as Kaldi's add-deltas does.
struct Deltas {
  int order = 1;
  /// The frames on each side that a first difference is fitted to.
  int window = 2;
};

/// Adds normal noise to a clip's own samples, after any resampling and `input_scale`. The noise
/// depends on the seed and on a sample's position alone.
struct Dither {
  double deviation = 0;
  int seed = 0;
};

/// Puts `frames` consecutive frames side by side, every `stride` frames. Stacks that overlap are
/// centred, and repeat the clip's first and last frame; otherwise only whole ones count.
struct Stacking {
  int frames = 2;
  /// Default: `frames`.
  std::optional<int> stride = {};
};

/// The order of a result's last two axes.
enum class Layout { frames_first, frames_last };

/// The analysis pipeline. The defaults are librosa's STFT.
struct AnalysisOptions {
  /// The sample rate in hertz, which places the mel filters.
  double sr = 22050;
  Framing framing = {};
  Spectrum spectrum = Spectrum::complex;
  double power = 2;
  double power_epsilon = 0;
  /// At most one of `mel` and `filters`.
  std::optional<MelFilters> mel = {};
  std::vector<Filter> filters = {};
  std::optional<Logarithm> log = {};
  std::optional<Cepstrum> cepstrum = {};
  /// Cannot be combined with the logarithm's `top`.
  std::optional<Standardization> standardize = {};
  /// Cuts the result to this many frames, or extends it with shift / divisor.
  std::optional<int> fixed_frames = {};
  Layout layout = Layout::frames_first;
  /// The last step. Cannot be combined with `fixed_frames` or LastFrame::zero.
  std::optional<Stacking> stack = {};
  /// The signal's own rate, if it is to be resampled to `sr` before all the steps.
  std::optional<double> input_sr = {};
  ResampleFilter res_type = ResampleFilter::soxr_hq;
  double power_floor = 0;
  Dither dither = {};
  /// Comes before `stack`, and has its restrictions.
  std::optional<Deltas> deltas = {};
  /// (x - mean) * scale, in place of `standardize`. Each is empty, or has one number for all values
  /// or one for each: of a frame before deltas and stacking, or of the result.
  std::vector<double> mean = {};
  std::vector<double> scale = {};
  std::optional<ConstantQ> constant_q = {};
  /// In place of `mel` and `filters`.
  std::optional<Chroma> chroma = {};
  /// How far the notes of those two lie above A440's, in bins or else in classes.
  double tuning = 0;
  /// Needs `Spectrum::power`, and a `power` of 2.
  Descriptors descriptors = {};
};

/// The names that `preset` accepts.
HOPSIZE_API std::vector<std::string> presets();

/// A model's front end. Change any field for a model that is not listed.
HOPSIZE_API AnalysisOptions preset(std::string_view name);

enum class BandMeasure { dbfs, magnitude, magnitude_db };

struct BandOptions {
  double sr = 22050;
  /// Band b holds the bins with edges[b] < f <= edges[b + 1], in hertz.
  std::vector<double> edges = {0, 200, 2000, 16000};
  BandMeasure measure = BandMeasure::dbfs;
  double floor_db = -120;
  Framing framing = {.n_fft = 1024, .hop_length = 512};
};

/// The pipeline that measures band levels, as [clips, bands, frames].
HOPSIZE_API AnalysisOptions band_levels(const BandOptions& options);

/// How much of each row of the input is a clip, and what else can differ from call to call.
struct ClipLengths {
  /// One sample count for each clip, on the host; empty if every clip fills its row.
  std::span<const std::int64_t> lengths = {};
  /// Extends each clip with zeros, or cuts it, to this many samples, after any resampling.
  std::optional<std::int64_t> pad_to = {};
  /// In place of the dither's own.
  std::optional<int> seed = {};
};

/// Samples in; frames, spectra or features out. One plan serves every clip length, and any
/// number of threads may run it at once.
class HOPSIZE_API Analysis {
 public:
  explicit Analysis(const AnalysisOptions& options, const Device& device = {});

  /// The frames in the result for a clip of this many samples.
  [[nodiscard]] std::int64_t frames(std::int64_t samples,
                                    std::optional<std::int64_t> pad_to = {}) const;
  /// {clips, frames, values} or {clips, values, frames}.
  [[nodiscard]] Shape output_shape(std::int64_t clips, std::int64_t samples,
                                   std::optional<std::int64_t> pad_to = {}) const;
  /// The samples from one frame to the next, at the options' `sr`.
  [[nodiscard]] int hop_length() const;
  /// What a frame's n_fft samples are multiplied by: the window in its place, times `input_scale`.
  [[nodiscard]] std::vector<double> window() const;
  /// The mel filters, bands or given filters; none if there is no such step.
  [[nodiscard]] std::vector<Filter> filters() const;
  /// What is legal but probably unintended in the options, such as empty mel filters.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// `signal` is {1, clips, samples}, with any strides. `out` has `output_shape`, with one of its
  /// last two axes contiguous. Its type is the one computed in (float32, or float64 for float64
  /// input; complex for Spectrum::complex), or for real results any narrower float.
  /// Frames past a clip's own are zero.
  void run(const ConstView& signal, const View& out, const ClipLengths& clips = {},
           const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
