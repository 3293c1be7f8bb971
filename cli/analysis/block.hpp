#pragma once

#include <cstdint>
#include <vector>

#include "base/views.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::cli {

/// Consecutive frames of every channel, dense, in a plan's layout.
struct Block {
  DataType type = DataType::float32;
  Layout layout = Layout::frames_first;
  Shape shape = {};
  /// Room for elements of any type.
  std::vector<float> values = {};

  View resize(const Shape& wanted) {
    shape = wanted;
    values.resize(element_count(shape) * size_of(type) / sizeof(float));
    return view();
  }
  /// Of a float64 or complex128 block, in single precision.
  [[nodiscard]] Block rounded() const {
    const auto* first = reinterpret_cast<const double*>(values.data());
    return {type == DataType::float64 ? DataType::float32 : DataType::complex64, layout, shape,
            std::vector<float>(first, first + values.size() / 2)};
  }
  View view() { return {values.data(), type, shape}; }
  [[nodiscard]] int frame_axis() const { return layout == Layout::frames_last ? 2 : 1; }
  [[nodiscard]] std::int64_t frames() const { return shape[frame_axis()]; }
  /// As {channels, frames, values}.
  View by_frame() { return detail::swap_axes(view(), 1, frame_axis()); }
  View channel(std::int64_t index) {
    return detail::part_of(view(), {index, 0, 0}, {1, shape[1], shape[2]});
  }
};

}  // namespace hopsize::cli
