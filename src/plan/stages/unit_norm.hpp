#pragma once

#include <cmath>
#include <optional>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// Zeroes the values below `threshold`, and divides each frame by its norm of this order, which may
/// be infinite. A frame with no value of a normal size stays as it is.
struct UnitNorm {
  std::optional<double> order = {};
  std::optional<double> threshold = {};

  [[nodiscard]] bool sums() const { return order && std::isfinite(*order); }
  [[nodiscard]] static Facts facts(const Values& input) { return {input}; }
};

}  // namespace hopsize::stage
