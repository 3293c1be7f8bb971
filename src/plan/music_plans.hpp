#pragma once

// From the options of hopsize/music.hpp to stages.

#include <optional>
#include <string_view>
#include <vector>

#include "hopsize/analysis.hpp"
#include "plan/plan.hpp"

namespace hopsize::detail {

/// What a tuning multiplies each frequency by.
double tuning_factor(double tuning, int bins_per_octave);
/// Of a norm: positive, or infinite.
void require_order(std::string_view option, std::optional<double> order);

stage::ConstantQ make_constant_q(const AnalysisOptions& options);

/// The stages after either transform's Power.
void add_chroma(std::vector<Stage>& stages, const AnalysisOptions& options);
/// Those alone, from bins that the caller has.
Plan make_chroma_plan(const AnalysisOptions& options);

/// From samples, up to the Pitches.
Plan make_plan(const TuningOptions& options);

}  // namespace hopsize::detail
