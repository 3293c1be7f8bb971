#pragma once

#include "hopsize/col2im.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

/// Each value of a column is the sample that Col2Im adds it to, or zero outside the samples.
struct Im2Col : Col2ImOptions {
  [[nodiscard]] Facts facts(const Values& input) const {
    return on_whole_arrays({input.count * kernel_size});
  }
};

/// Overlap-add of `kernel_size` values for each channel. Each sum runs in rising order of the step.
struct Col2Im : Col2ImOptions {
  [[nodiscard]] Reach reach() const {
    const int span = (kernel_size - 1) * dilation + 1;
    return {.kind = Reach::Kind::spreads,
            .hop = stride,
            .span = span,
            .first = padding_left,
            .bias = span + output_padding - padding_left - padding_right - stride};
  }

  [[nodiscard]] Facts facts(const Values& input) const {
    return {.values = {input.count / kernel_size, "channels"},
            .reach = reach(),
            .is_alone = true,
            .has_channels = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const { adjoint.add(Im2Col{*this}); }
};

}  // namespace hopsize::stage
