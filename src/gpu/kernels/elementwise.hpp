#pragma once

#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {

inline constexpr int kElementsInGroup = 2048;

/// Copies `count` elements, of shape {any, size1, size2}, from the tensor `source` to `target`,
/// with any strides. float32 may become a 16-bit float. Where 16-bit stores would race, a launch
/// stores only the elements whose index has the parity `half`.
ir::Kernel copy_kernel(DataType source, DataType target, const Limits& limits);

/// Decibels of `count` elements of each row of `values`, {rows, 1, count}: `scale` times
/// log2(max(x, `amin`)). The measuring kernel raises each row's order_key maximum in `maxima`.
/// The other subtracts `reference`, or with `relative` the maximum, keeps within `range` of the
/// maximum if that is not negative, and stores to `out`.
ir::Kernel decibel_kernel(DataType values, bool absolute, bool measures, const Limits& limits);

}  // namespace hopsize::gpu
