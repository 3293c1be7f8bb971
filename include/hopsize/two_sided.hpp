#pragma once

#include <cstdint>
#include <memory>

#include "hopsize/real_fft.hpp"

namespace hopsize {

/// The STFT of a complex or a real signal, with all n_fft bins in the transform's order.
class HOPSIZE_API TwoSidedStft {
 public:
  explicit TwoSidedStft(const Framing& framing, const Device& device = {});

  [[nodiscard]] std::int64_t frames(std::int64_t samples) const;

  /// From {1, clips, samples} to complex {clips, frames, n_fft}.
  void run(const ConstView& signal, const View& out, const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The analytic signal, as scipy.signal.hilbert gives it. int16 is taken at face value.
class HOPSIZE_API Hilbert {
 public:
  explicit Hilbert(int size, const Device& device = {});

  /// From real {1, rows, size} to complex {1, rows, size}.
  void run(const ConstView& signal, const View& analytic, const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
