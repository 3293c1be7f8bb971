#pragma once

#include <utility>

#include "hopsize/hopsize.hpp"

namespace hopsize::python {

/// A plan with what it was made from, for streams and gradients of the same operation.
template <class Plan, class Options>
struct Bound : Plan {
  Bound(Options given, Device opened)
      : Plan(given, opened), options(std::move(given)), device(std::move(opened)) {}

  Options options;
  Device device;
};

using BoundAnalysis = Bound<Analysis, AnalysisOptions>;
using BoundSynthesis = Bound<Synthesis, SynthesisOptions>;
using BoundWelch = Bound<Welch, WelchOptions>;
using BoundCol2Im = Bound<Col2Im, Col2ImOptions>;

}  // namespace hopsize::python
