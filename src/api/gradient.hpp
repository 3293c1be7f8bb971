#pragma once

#include <memory>

#include "api/prepared.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::detail {

/// The backward pass of an Analysis, for the torch operators.
class Gradient {
 public:
  Gradient(const AnalysisOptions& options, const Device& device);

  /// From the `gradient` of the result for `signal`, {clips, frames, values}, to that of the padded
  /// signal from sample `first` on, which is negative inside the padding.
  /// `spectra` is scratch space for as many clips as it holds, at least one. A complex result
  /// needs none.
  void run(const ConstView& signal, const ConstView& gradient, const View& spectra, const View& out,
           std::int64_t first, const RunOptions& how) const;

 private:
  Analysis transform_;
  int values_ = 0;
  std::shared_ptr<const Prepared<SynthesisPlan, SynthesisJob>> adjoint_;
};

}  // namespace hopsize::detail
