#pragma once

#include <algorithm>
#include <complex>
#include <optional>
#include <vector>

#include "plan/stages/inverse_transform.hpp"

namespace hopsize::stage {

/// Result n is the input, filtered by a windowed sinc, at position n * down / up.
struct Conversion {
  /// Have no common factor.
  int up = 1;
  int down = 1;
  /// As a share of the lower Nyquist frequency.
  double cutoff = 1;
  /// In samples at the lower rate.
  double half_width = 1;
  /// Of a Kaiser window; none for Hann's.
  std::optional<double> beta = {};
  double gain = 1;
  /// As librosa, which fills soxr's rounded length up with a zero.
  bool rounds_length = false;

  /// The input's samples for each at the lower rate.
  [[nodiscard]] double stretch() const { return std::max(1.0, 1.0 * down / up); }
  /// The weight of an input sample that lies this many samples from a result.
  [[nodiscard]] double weight(double distance) const;
  /// With the count of results, for a filter that reads `span` samples from `first` on.
  [[nodiscard]] Reach reach(std::int64_t first, std::int64_t span, std::int64_t block) const;
  /// Its adjoint.
  [[nodiscard]] Conversion reversed() const;
};

/// Applies the filter tap by tap.
struct Resample {
  /// Weights for every phase, or where those would be many, a cubic in the phase for each stretch
  /// of it. Phase f of the way to the next sample has row f * rows.
  struct Table {
    int rows = 0;
    /// 1, and result n has row n % rows; or 4, in rising powers of f * rows - row - 0.5.
    int terms = 1;
    /// [rows][terms][Reach::span].
    std::vector<double> weights;
  };

  Conversion conversion;

  [[nodiscard]] Reach reach() const;
  [[nodiscard]] Table table() const;
  [[nodiscard]] Facts facts(const Values& input) const {
    return {.values = input, .reach = reach(), .is_alone = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add(Resample{conversion.reversed()});
  }
};

/// Applies a long filter to blocks at fixed places: a transform of `down` * periods samples, the
/// filter's response on its low bins, and an inverse transform of `up` * periods.
struct ResampleBlocks {
  Conversion conversion;
  int periods = 0;

  /// Nothing if the rates have no transforms of a useful size.
  static std::optional<ResampleBlocks> of(const Conversion& conversion);

  [[nodiscard]] Reach reach() const;
  /// Frame t is the input of block t.
  [[nodiscard]] Frame frame() const;
  /// Its window is ones, over the block's results.
  [[nodiscard]] InverseTransform inverse() const;
  /// The factor of each bin below the lower Nyquist frequency. The others are dropped.
  [[nodiscard]] std::vector<std::complex<double>> response() const;
  [[nodiscard]] Facts facts(const Values& input) const {
    return {.values = input, .reach = reach(), .is_alone = true};
  }

  void add_adjoint(auto& adjoint, const Values& /*input*/) const {
    adjoint.add(ResampleBlocks{conversion.reversed(), periods});
  }

 private:
  /// The results of an inverse transform that come before its block.
  [[nodiscard]] int lead() const;
  [[nodiscard]] int useful_periods() const;
};

}  // namespace hopsize::stage
