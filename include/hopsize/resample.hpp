#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/options.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

struct ResampleOptions {
  /// Whole numbers of hertz.
  double orig_sr = 0;
  double target_sr = 0;
  ResampleFilter res_type = ResampleFilter::soxr_hq;
  /// These shape the sinc_interp filters, as in torchaudio: the zero crossings on each side, the
  /// cut-off as a share of the lower Nyquist frequency, and the Kaiser window's parameter.
  int lowpass_filter_width = 6;
  double rolloff = 0.99;
  double beta = 14.769656459379492;
  /// Keeps the sum of the squares, in place of the amplitude.
  bool scale = false;
};

/// A change of the sample rate, with no delay. One plan serves every clip length, and any number of
/// threads may run it at once.
class HOPSIZE_API Resample {
 public:
  explicit Resample(const ResampleOptions& options, const Device& device = {});

  /// ceil(samples * target_sr / orig_sr).
  [[nodiscard]] std::int64_t samples(std::int64_t samples) const;

  /// From {1, clips, samples}, with any strides, to {1, clips, this->samples(samples)}, which is
  /// float32, or float64 for float64 input. `lengths` is empty, or has each clip's sample count on
  /// the host; its result is then zero past its own end.
  void run(const ConstView& signal, const View& out, std::span<const std::int64_t> lengths = {},
           const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
