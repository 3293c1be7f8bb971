#pragma once

#include <optional>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/view.hpp"

namespace hopsize {

/// y = multiplier * log10(max(|x|, amin) / max(ref, amin)), then max(y, row's maximum - top_db).
struct DecibelOptions {
  /// 10 for powers, 20 for amplitudes.
  double multiplier = 10;
  /// Empty takes each row's own largest value.
  std::optional<double> ref = 1.0;
  double amin = 1e-10;
  std::optional<double> top_db = 80.0;
  /// False leaves a real x its sign, so that a negative power reads as amin.
  bool absolute = false;
};

/// Both arrays are {1, rows, values} with contiguous rows, and may be the same array. `values` is
/// of any type; `out` is float32, or float64 for double-precision input.
HOPSIZE_API void to_decibels(const ConstView& values, const View& out,
                             const DecibelOptions& options = {}, const Device& device = {},
                             const RunOptions& how = {});

}  // namespace hopsize
