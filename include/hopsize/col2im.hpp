#pragma once

#include <cstdint>
#include <memory>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

struct Col2ImOptions {
  int kernel_size = 1;
  int stride = 1;
  int padding_left = 0;
  int padding_right = 0;
  int output_padding = 0;
  int dilation = 1;
};

/// The overlap-add half of a transposed convolution:
/// out[c, t * stride + k * dilation - padding_left] += columns[t, c * kernel_size + k].
class HOPSIZE_API Col2Im {
 public:
  explicit Col2Im(const Col2ImOptions& options, const Device& device = {});

  /// The result's length for this many columns.
  [[nodiscard]] std::int64_t samples(std::int64_t steps) const;

  /// From {batch, steps, channels * kernel_size}, with any strides, to {batch, channels, samples}
  /// of the same float type, with contiguous rows.
  void run(const ConstView& columns, const View& out, const RunOptions& how = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace hopsize
