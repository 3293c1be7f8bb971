#pragma once

#include <algorithm>

#include "cpu/tile_io.hpp"
#include "cpu/weighting.hpp"
#include "plan/plans.hpp"

namespace hopsize::cpu {

/// Turns a tile's bins into their gradient, as GradientPlan says.
template <class T>
class BinGradient {
 public:
  BinGradient(const Kernels<T>& kernels, const detail::SynthesisPlan& plan)
      : kernels_(kernels), plan_(plan), terms_(*plan.gradient), sources_(terms_.sources) {}

  void apply(const SpectraReader<T>& reader, const Tile& tile, T* bins) const {
    const int lanes = kernels_.lanes;
    const int count = plan_.bins();
    if (terms_.sources.empty()) {
      const auto double_bin = [&](T* re) { std::transform(re, re + lanes, re, re, std::plus()); };
      double_bin(bins);
      if (plan_.n_fft % 2 == 0) {
        double_bin(bins + plan_.n_fft * lanes);
      }
      return;
    }
    Scratch scratch;
    T* gains = scratch.take<T>(count * lanes);
    kernels_.weigh(reader.read_second(tile), sources_.bands.data(), count, sources_.weights.data(),
                   gains, {});
    if (terms_.power == 2) {
      kernels_.scale_bins(bins, count, gains, nullptr, nullptr, 0);
      return;
    }
    const auto epsilon = static_cast<T>(terms_.epsilon);
    T* power = scratch.take<T>(count * lanes);
    T* raised = scratch.take<T>(count * lanes);
    kernels_.squared_magnitude({bins, bins + lanes, 2 * lanes}, count, power);
    std::copy_n(power, count * lanes, raised);
    kernels_.raise(raised, count, epsilon, terms_.power / 2);
    kernels_.scale_bins(bins, count, gains, raised, power, epsilon);
  }

 private:
  const Kernels<T>& kernels_;
  const detail::SynthesisPlan& plan_;
  const detail::GradientPlan& terms_;
  Weighting<T> sources_;
};

}  // namespace hopsize::cpu
