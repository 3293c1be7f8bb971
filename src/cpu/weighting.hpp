#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cpu/simd.hpp"
#include "hopsize/analysis.hpp"

namespace hopsize::cpu {

/// A sparse matrix as Simd::weigh takes it.
template <class T>
struct Weighting {
  Weighting() = default;
  explicit Weighting(const std::vector<Filter>& filters) {
    for (std::span rest(filters); !rest.empty(); rest = std::span(filters).subspan(bands.size())) {
      if (rest.size() < kBandsTogether || !add_group(rest.first(kBandsTogether))) {
        bands.push_back({rest[0].first_bin, length(rest[0])});
        weights.insert(weights.end(), rest[0].weights.begin(), rest[0].weights.end());
      }
    }
  }

  std::vector<Band> bands;
  std::vector<T> weights;

 private:
  /// A longer sum is taken in halves, to stay accurate.
  static constexpr int kLongestInGroup = 64;

  static int length(const Filter& filter) { return static_cast<int>(filter.weights.size()); }

  /// Short filters of about one length share a loop, for which zeros make them equally long.
  bool add_group(std::span<const Filter> group) {
    const int shortest = length(*std::ranges::min_element(group, {}, length));
    const int longest = length(*std::ranges::max_element(group, {}, length));
    if (longest > std::min(3 * shortest, kLongestInGroup)) {
      return false;
    }
    const std::size_t start = weights.size();
    weights.resize(start + kBandsTogether * longest);
    for (int member = 0; member < kBandsTogether; ++member) {
      const Filter& filter = group[member];
      const int zeros = std::min(filter.first_bin, longest - length(filter));
      bands.push_back({filter.first_bin - zeros, longest, member == 0});
      for (int tap = 0; tap < length(filter); ++tap) {
        weights[start + (zeros + tap) * kBandsTogether + member] =
            static_cast<T>(filter.weights[tap]);
      }
    }
    return true;
  }
};

}  // namespace hopsize::cpu
