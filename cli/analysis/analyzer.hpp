#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "analysis/batcher.hpp"
#include "analysis/block.hpp"
#include "signal.hpp"

namespace hopsize::cli {

/// Takes a signal's frames in order, in at least one block.
struct Sink {
  /// Whether it must know how many there are from the first block on. Others may be told 0.
  bool needs_total = false;
  /// Whether it takes double precision. Others get single precision from any signal.
  bool takes_float64 = false;
  std::function<void(Block& block, std::int64_t first, std::int64_t total)> take;
};

/// One analysis of signals of one rate, for any number of workers, in bounded memory. A short
/// signal takes one call, and a long one a stream.
class Analyzer {
 public:
  Analyzer(const AnalysisOptions& options, const Device& device);

  [[nodiscard]] const AnalysisOptions& options() const { return options_; }
  [[nodiscard]] const Analysis& plan() const { return plan_; }
  [[nodiscard]] std::int64_t values() const { return values_; }
  [[nodiscard]] int hop() const { return hop_; }

  void run(Job& job, Signal& signal, const Sink& sink);

 private:
  /// The samples of each channel that give at most about this many values.
  [[nodiscard]] std::int64_t samples_for(std::int64_t values, const Signal& signal) const;
  [[nodiscard]] Block empty_block(const Signal& signal) const;
  void stream(Job& job, Signal& signal, const std::function<void(Block&)>& take) const;
  void run_twice(Job& job, Signal& signal, const Sink& sink) const;

  AnalysisOptions options_;
  Device device_;
  Analysis plan_;
  std::int64_t values_;
  int hop_;
  Batcher batcher_;
};

}  // namespace hopsize::cli
