#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "hopsize/estimator.hpp"
#include "signal.hpp"

namespace hopsize::cli {

/// An estimate of all of a signal, by the means that Python's function of the same options takes.
class Estimation {
 public:
  /// Reads to the end. The estimate is of every channel, of channels 0 and 1 as the parts of `iq`,
  /// or of a `pair` of channels.
  Estimation(EstimatorOptions options, const Device& device, Job& job, Signal& signal,
             std::optional<std::pair<int, int>> pair = {});

  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }
  /// The rows of a result.
  [[nodiscard]] std::int64_t clips() const { return clips_; }

  void values(const View& out);
  void peaks(const Peaks& out, const PeakOptions& options);

 private:
  /// The signals among interleaved samples of all channels.
  [[nodiscard]] ConstView signals_in(const void* samples, std::int64_t count) const;

  RunOptions how_;
  /// Of a chunk with no samples.
  ConstView signals_;
  std::int64_t clips_;
  std::vector<double> frequencies_;
  /// One of these three.
  std::optional<WelchStream> plain_;
  std::optional<EstimatorStream> mean_;
  std::optional<Estimator> median_;
  /// For a median.
  std::vector<std::byte> samples_;
  std::int64_t length_ = 0;
};

}  // namespace hopsize::cli
