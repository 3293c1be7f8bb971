#pragma once

#include <vector>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// From the frames of a Stack to weighted sums of them, side by side. A zero weight reads nothing.
struct Deltas {
  int frames = 0;
  /// Row-major [sums][frames].
  std::vector<double> weights;

  [[nodiscard]] int sums() const { return static_cast<int>(weights.size()) / frames; }
  [[nodiscard]] Facts facts(const Values& input) const { return {{input.count / frames * sums()}}; }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    Deltas transposed{sums(), weights};
    for (int cell = 0; cell < std::ssize(weights); ++cell) {
      transposed.weights[cell % frames * sums() + cell / frames] = weights[cell];
    }
    adjoint.add(std::move(transposed));
  }
};

}  // namespace hopsize::stage
