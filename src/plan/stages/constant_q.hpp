#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <vector>

#include "plan/facts.hpp"

namespace hopsize::detail {
class Plan;
}  // namespace hopsize::detail

namespace hopsize::stage {

/// Complex weighted sums of consecutive bins.
struct ComplexFilterbank {
  struct Row {
    int first_bin = 0;
    std::vector<std::complex<double>> weights;
  };

  std::vector<Row> rows;

  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    return {{.count = static_cast<int>(rows.size()), .name = "bins", .is_complex = true}};
  }
};

/// From samples to constant-Q bins. Each octave is a plan of one pass, a Transform and a
/// ComplexFilterbank, on the signal at a rate that is no higher than it needs.
struct ConstantQ {
  using Part = std::shared_ptr<const detail::Plan>;

  struct Octave {
    Part plan;
    /// Level 0 is the input, and resampler n makes level n + 1 of level n.
    int level = 0;
    int first_bin = 0;
  };

  std::vector<Part> resamplers;
  /// The highest first.
  std::vector<Octave> octaves;
  int bins = 0;
  /// Covers the whole blocks of every resampler, wherever a frame lies in them.
  Reach reach = {};

  /// The samples of each level that these frames come from, which may lie outside the clip.
  /// `levels` has room for one more than there are resamplers.
  void needs(const detail::Range& frames, detail::Range* levels) const;

  [[nodiscard]] Facts facts(const Values& /*input*/) const {
    return {.values = {.count = bins, .name = "bins", .is_complex = true},
            .reach = reach,
            .is_alone = true};
  }
};

/// Each resampler divides the hop by two or more.
inline constexpr int kMostLevels = 26;

}  // namespace hopsize::stage
