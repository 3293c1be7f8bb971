#include <algorithm>

#include "plan/framing.hpp"
#include "plan/message.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

/// The filterbank transposed, with the derivative's constant factors.
std::vector<Filter> sources_of_bins(const AnalysisPlan& analysis) {
  const FramingPlan& framing = analysis.framing;
  std::vector<Filter> sources(framing.bins());
  for (int value = 0; value < analysis.bands(); ++value) {
    const Filter filter = analysis.filters.empty() ? Filter{value, {1}} : analysis.filters[value];
    for (int tap = 0; tap < std::ssize(filter.weights); ++tap) {
      const int bin = filter.first_bin + tap;
      Filter& source = sources[bin];
      if (source.weights.empty()) {
        source.first_bin = value;
      }
      source.weights.resize(value - source.first_bin);
      source.weights.push_back(filter.weights[tap] * analysis.power * 2 /
                               one_sided_weight(bin, framing.n_fft));
    }
  }
  return sources;
}

}  // namespace

SynthesisPlan make_adjoint(const AnalysisPlan& analysis) {
  const FramingPlan& framing = analysis.framing;
  require(analysis.spectrum != Spectrum::none && !analysis.log && analysis.dct.empty() &&
              !analysis.standardize && framing.preemphasis == 0 && framing.frame_preemphasis == 0 &&
              framing.detrend == Detrend::none,
          "a gradient is known only for the window, the transform, the power and the filters");
  require(framing.hop <= framing.n_fft, "hop_length=", framing.hop,
          " must be at most n_fft=", framing.n_fft, " for a gradient");
  SynthesisPlan plan{static_cast<const FrameShape&>(framing)};
  plan.first_position = -framing.first_start;
  if (plan.hop > plan.win_length()) {
    // Overlap-add needs frames that meet.
    plan.window.insert(plan.window.begin(), plan.window_offset, 0);
    plan.window.resize(plan.n_fft);
    plan.first_position += plan.window_offset;
    plan.window_offset = 0;
  }
  // The inverse transform divides by N, and counts each bin but the ends twice.
  for (double& value : plan.window) {
    value *= plan.n_fft / 2.0;
  }
  plan.gradient = {analysis.power, analysis.power_epsilon, {}};
  if (analysis.spectrum == Spectrum::power) {
    plan.gradient->sources = sources_of_bins(analysis);
  }
  return plan;
}

}  // namespace hopsize::detail
