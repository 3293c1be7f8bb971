#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "hopsize/stream.hpp"
#include "hopsize/welch.hpp"

namespace hopsize {

/// With P_xy the average of conj(X) * Y over the segments:
enum class Estimate {
  /// P_xx of one signal, real.
  psd,
  /// P_xy of two, complex.
  csd,
  /// |P_xy|^2 / (P_xx * P_yy) of two, real. NaN where a signal has no power.
  coherence,
  /// P_xy of every pair of `channels` signals, complex, in the order [x][y][bin].
  matrix,
};

/// `one` has nfft/2 + 1 bins, doubled as Welch's are. The others have all nfft: `two` in the
/// transform's order, and `centered` by rising frequency.
enum class Sides { one, two, centered };

/// `median` is SciPy's: of each part, corrected for its bias. It keeps all segments in memory.
enum class Average { mean, median };

struct EstimatorOptions {
  WelchOptions segments = {};
  Estimate estimate = Estimate::psd;
  /// The samples are complex. `Sides::one` then means `two`, as in SciPy.
  bool iq = false;
  Sides sides = Sides::one;
  /// The median is for `psd` and `csd`.
  Average average = Average::mean;
  /// Of a `matrix`.
  int channels = 2;
};

/// Welch's method for pairs of signals, complex signals, both sides and medians, from one transform
/// of each segment. Results are in single precision, or in double for such input.
class HOPSIZE_API Estimator {
 public:
  explicit Estimator(const EstimatorOptions& options, const Device& device = {});

  /// Of each bin.
  [[nodiscard]] std::vector<double> frequencies() const;

  /// From {1, clips * signals, samples}, where a clip's signals follow each other, to
  /// {1, clips, values}. The values are the bins, or channels * channels times as many.
  void run(const ConstView& signals, const View& out, const RunOptions& how = {}) const;

  /// For two signals that lie apart, {1, clips, samples} each.
  void run_pair(const ConstView& x, const ConstView& y, const View& out,
                const RunOptions& how = {}) const;

  /// The peaks of a `psd`, whose bins are taken by rising frequency.
  void run_peaks(const ConstView& signals, const Peaks& peaks, const PeakOptions& options = {},
                 const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// An Estimator's mean, chunk by chunk. Its members work as those of WelchStream do.
class HOPSIZE_API EstimatorStream {
 public:
  /// Each signal is one of the chunks' `streams`. Their default type for `iq` is complex64.
  explicit EstimatorStream(const EstimatorOptions& options, const Device& device = {},
                           const StreamOptions& chunks = {});
  EstimatorStream(EstimatorStream&& other) noexcept;
  EstimatorStream& operator=(EstimatorStream&& other) noexcept;
  ~EstimatorStream();

  [[nodiscard]] std::int64_t latency() const;
  [[nodiscard]] std::int64_t segments() const;
  [[nodiscard]] std::vector<double> frequencies() const;

  void push(const ConstView& chunk, const RunOptions& how = kOnThisThread);
  /// The bits that Estimator::run gives for the signals so far.
  void estimate(const View& out, const RunOptions& how = kOnThisThread);
  void peaks(const Peaks& out, const PeakOptions& options = {},
             const RunOptions& how = kOnThisThread);
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hopsize
