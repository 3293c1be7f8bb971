#pragma once

#include <vector>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// Each frame times a dense matrix.
struct Dct {
  int terms = 0;
  /// Row-major [terms][the input's values].
  std::vector<double> matrix;

  [[nodiscard]] Facts facts(const Values& /*input*/) const { return {{terms, "coefficients"}}; }

  void add_adjoint(auto& adjoint, const Values& input) const {
    Dct transposed{input.count, matrix};
    for (int cell = 0; cell < std::ssize(matrix); ++cell) {
      transposed.matrix[cell % input.count * terms + cell / input.count] = matrix[cell];
    }
    adjoint.add(std::move(transposed));
  }
};

}  // namespace hopsize::stage
