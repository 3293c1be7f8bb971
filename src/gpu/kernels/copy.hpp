#pragma once

#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {

inline constexpr int kElementsInGroup = 2048;

/// Copies `count` elements, of shape {any, size1, size2}, from the tensor `source` to `target`,
/// with any strides. float32 may become a 16-bit float. Where 16-bit stores would race, a launch
/// stores only the elements whose index has the parity `half`.
ir::Kernel copy_kernel(DataType source, DataType target, const Limits& limits);

}  // namespace hopsize::gpu
