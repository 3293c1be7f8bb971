#pragma once

#include <algorithm>
#include <vector>

#include "hopsize/analysis.hpp"
#include "plan/facts.hpp"

namespace hopsize::stage {

struct Filterbank {
  /// A filter has no zeros at its ends, and may have no weights at all.
  std::vector<Filter> filters;
  const char* name = "bands";

  [[nodiscard]] Facts facts(const Values& input) const {
    const auto subtracts = [](const Filter& filter) {
      return std::ranges::any_of(filter.weights, [](double weight) { return weight < 0; });
    };
    return {{.count = static_cast<int>(filters.size()),
             .name = name,
             .may_be_negative = input.may_be_negative || std::ranges::any_of(filters, subtracts)}};
  }

  void add_adjoint(auto& adjoint, const Values& input) const {
    Filterbank transposed{std::vector<Filter>(input.count), input.name};
    for (int band = 0; band < std::ssize(filters); ++band) {
      int bin = filters[band].first_bin;
      for (const double weight : filters[band].weights) {
        Filter& source = transposed.filters[bin++];
        if (source.weights.empty()) {
          source.first_bin = band;
        }
        source.weights.resize(band - source.first_bin);
        source.weights.push_back(weight);
      }
    }
    adjoint.add(std::move(transposed));
  }
};

}  // namespace hopsize::stage
