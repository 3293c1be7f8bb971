#pragma once

#include <algorithm>
#include <vector>

#include "base/message.hpp"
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

  /// Row-major [filters][bins].
  [[nodiscard]] std::vector<double> matrix(int bins) const {
    detail::require(std::ssize(filters) * bins <= detail::kMaxWeights, "n_mels=", filters.size(),
                    " times the ", bins, " bins of n_fft must be at most ", detail::kMaxWeights,
                    " in a matrix of filters");
    std::vector<double> weights(filters.size() * bins);
    for (int row = 0; row < std::ssize(filters); ++row) {
      std::ranges::copy(filters[row].weights,
                        weights.begin() + row * bins + filters[row].first_bin);
    }
    return weights;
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
