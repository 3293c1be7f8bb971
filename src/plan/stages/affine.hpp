#pragma once

#include <vector>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// (x - mean[k]) * scale[k] for value k.
struct Affine {
  std::vector<double> mean;
  std::vector<double> scale;

  [[nodiscard]] static Facts facts(const Values& input) { return {{input.count, input.name}}; }

  [[nodiscard]] Affine linear() const { return {std::vector<double>(mean.size()), scale}; }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const { adjoint.add(linear()); }
};

}  // namespace hopsize::stage
