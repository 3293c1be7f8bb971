#pragma once

#include <optional>
#include <vector>

#include "plan/stages/filterbank.hpp"

namespace hopsize::stage {

struct PowerGradient;

/// max(|X|^2 + epsilon, floor)^(exponent / 2).
struct Power {
  double exponent = 2;
  double epsilon = 0;
  double floor = 0;

  [[nodiscard]] static Facts facts(const Values& input) {
    return {{.count = input.count, .name = input.name, .may_be_negative = false}};
  }

  void add_adjoint(auto& adjoint, const Values& input) const;
};

/// Multiplies X[k] by (|X[k]|^2 + epsilon)^(exponent / 2 - 1), or by zero where that base is zero
/// or below the floor, and by the sum that sources[k] takes over the job's second array.
struct PowerGradient {
  Power power;
  std::vector<Filter> sources;

  [[nodiscard]] static Facts facts(const Values& input) { return {input}; }

  /// If each bin's source is the value of its own number, the weight that they all have.
  [[nodiscard]] std::optional<double> common_weight() const {
    for (int bin = 0; bin < std::ssize(sources); ++bin) {
      const Filter& source = sources[bin];
      if (source.first_bin != bin || source.weights.size() != 1 ||
          source.weights != sources[0].weights) {
        return std::nullopt;
      }
    }
    return sources[0].weights[0];
  }
};

void Power::add_adjoint(auto& adjoint, const Values& input) const {
  // Taking a filterbank's adjoint in spares a trip of all bins through memory.
  PowerGradient gradient{*this, adjoint.template take_last<Filterbank>().filters};
  for (int bin = static_cast<int>(gradient.sources.size()); bin < input.count; ++bin) {
    gradient.sources.push_back({bin, {1}});
  }
  for (Filter& source : gradient.sources) {
    for (double& weight : source.weights) {
      weight *= exponent;
    }
  }
  adjoint.add_on_input(std::move(gradient));
}

}  // namespace hopsize::stage
