#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "hopsize/view.hpp"

namespace hopsize::detail {

/// The part of an array that starts at `origin`.
template <class Pointer>
BasicView<Pointer> part_of(BasicView<Pointer> view, const Shape& origin, const Shape& shape) {
  for (int axis = 0; axis < 3; ++axis) {
    view.byte_offset += origin[axis] * view.strides[axis] * size_of(view.type);
  }
  view.shape = shape;
  return view;
}

template <class Pointer>
BasicView<Pointer> swap_axes(BasicView<Pointer> view, int first, int second) {
  std::swap(view.shape[first], view.shape[second]);
  std::swap(view.strides[first], view.strides[second]);
  return view;
}

/// From {1, clips, values} to {clips, 1, values}.
template <class Pointer>
BasicView<Pointer> rows_as_clips(const BasicView<Pointer>& view) {
  return swap_axes(view, 0, 1);
}

/// From {1, clips, samples} to {clips, samples, 1}.
template <class Pointer>
BasicView<Pointer> samples_as_items(const BasicView<Pointer>& signal) {
  return swap_axes(rows_as_clips(signal), 1, 2);
}

inline bool is_contiguous(const ConstView& view, int axis) {
  return view.shape[axis] == 1 || view.strides[axis] == 1;
}

inline std::byte* host_address(const ConstView& view) {
  return static_cast<std::byte*>(const_cast<void*>(view.data)) + view.byte_offset;
}

/// Between arrays of one shape and type, in rising order, so the target may overlap the source
/// from below. `inner`, 1 or 2, is the axis to copy along.
inline void copy_on_host(const ConstView& source, const View& target, int inner) {
  const int outer = 3 - inner;
  const bool whole_rows = is_contiguous(source, inner) && is_contiguous(target, inner);
  const std::int64_t run = whole_rows ? source.shape[inner] : 1;
  Shape at = {};
  for (at[0] = 0; at[0] < source.shape[0]; ++at[0]) {
    for (at[outer] = 0; at[outer] < source.shape[outer]; ++at[outer]) {
      for (at[inner] = 0; at[inner] < source.shape[inner]; at[inner] += run) {
        std::memmove(host_address(part_of(target, at, {})), host_address(part_of(source, at, {})),
                     run * size_of(source.type));
      }
    }
  }
}

}  // namespace hopsize::detail
