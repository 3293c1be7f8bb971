#pragma once

#include <optional>

#include "engine/jobs.hpp"
#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {

struct SpectraType {
  detail::SpectraForm form = detail::SpectraForm::interleaved;
  /// Of both arrays.
  TensorType tensor;

  friend bool operator==(const SpectraType&, const SpectraType&) = default;
};

/// The tensor `spectra`, {clips, frames, bins}, and for split and polar spectra the tensor
/// `second_part`, which holds the imaginary parts or the phases.
class SpectraTensor {
 public:
  SpectraTensor(Builder& builder, SpectraType type, const Limits& limits)
      : form_(type.form), first_(builder, "spectra", ir::Space::input, type.tensor, limits) {
    if (form_ != detail::SpectraForm::interleaved && form_ != detail::SpectraForm::gradient) {
      second_.emplace(builder, "second_part", ir::Space::input, type.tensor, limits);
    }
  }

  [[nodiscard]] Complex load(Int clip, Int frame, Int bin) const {
    if (!second_) {
      return first_.load_complex(first_.index(clip, frame, bin));
    }
    const Float first = first_.load(first_.index(clip, frame, bin));
    const Float second = second_->load(second_->index(clip, frame, bin));
    if (form_ == detail::SpectraForm::split) {
      return {first, second};
    }
    const Float magnitude = form_ == detail::SpectraForm::log_polar ? exponential(first) : first;
    return Complex{magnitude.named("magnitude"), 0} * unit_phasor(second.named("phase"));
  }

 private:
  detail::SpectraForm form_;
  Tensor first_;
  std::optional<Tensor> second_;
};

}  // namespace hopsize::gpu
