#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/job.hpp"
#include "gpu/kernels/group.hpp"
#include "gpu/kernels/tensor.hpp"
#include "plan/plan.hpp"

namespace hopsize::gpu {

/// The stages that one kernel takes, and the arrays around them.
struct Fusion {
  std::span<const stage::Stage> stages;
  /// Of the input.
  detail::Values values;
  detail::InputForm form = detail::InputForm::interleaved;
  TensorType input = {};
  TensorType second = {};
  TensorType out = {};
  double fill = 0;
  /// The stages' numbers are parameters, so that the kernel serves every plan of the same stages.
  bool takes_numbers = false;
};

/// What a pointwise stage then declares.
using Numbers = std::vector<std::pair<const char*, double>>;
Numbers numbers_of(const stage::Stage& stage);

class Flow;
using ArrayKernelEnd = std::function<void(Flow&)>;

/// From the tensor `values` to `out`, one group for each tile of each clip. An `end` takes the
/// place of the store.
TileKernel array_kernel(const Fusion& fusion, const Limits& limits, const ArrayKernelEnd& end = {});

}  // namespace hopsize::gpu
