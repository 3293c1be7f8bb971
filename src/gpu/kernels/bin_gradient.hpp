#pragma once

#include <optional>

#include "gpu/kernels/tensor.hpp"
#include "plan/plans.hpp"

namespace hopsize::gpu {

/// Turns a bin into its gradient, as GradientPlan says. A plan with sources reads them from the
/// tensor `second_part`.
class BinGradient {
 public:
  BinGradient(Builder& builder, const detail::SynthesisPlan& plan, const Limits& limits);

  [[nodiscard]] Complex of(const Complex& value, Int clip, Int frame, Int bin) const;

 private:
  [[nodiscard]] Float gain(Int clip, Int frame, Int bin) const;

  Builder& builder_;
  int n_fft_;
  const detail::GradientPlan& terms_;
  std::optional<Tensor> gradient_;
  /// Every bin has as many, some of them of no weight.
  int taps_ = 1;
  ir::Memory<int> first_sources_;
  Floats weights_;
};

}  // namespace hopsize::gpu
