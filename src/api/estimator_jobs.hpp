#pragma once

#include "api/arrays.hpp"
#include "base/message.hpp"

namespace hopsize::detail {

/// Of the signals of a plan that takes complex or real samples.
inline void require_sample_type(const char* name, DataType type, bool is_iq) {
  require(is_complex(type) == is_iq, name, is_iq ? " is real" : " is complex", ", so iq must be ",
          is_iq ? "false" : "true");
  require_type(name, type, is_iq ? kComplexTypes : kSampleTypes);
}

inline void require_whole_clips(const char* name, std::int64_t rows, int signals) {
  require(rows % signals == 0, name, " has ", rows, " rows; it must have ", signals,
          " for each clip");
}

/// From {clips * signals, samples, 1} to {clips, samples, signals}.
inline ConstView rows_as_signals(ConstView rows, int signals) {
  if (signals > 1) {
    rows.shape = {rows.shape[0] / signals, rows.shape[1], signals};
    rows.strides = {rows.strides[0] * signals, rows.strides[1], rows.strides[0]};
  }
  return rows;
}

}  // namespace hopsize::detail
