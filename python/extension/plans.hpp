#pragma once

#include <utility>

#include "casters.hpp"

namespace hopsize::python {

/// A plan with what it was made from, for streams of the same operation.
template <class Plan, class Options>
struct Bound : Plan {
  Bound(Options given, Device opened)
      : Plan(given, opened), options(std::move(given)), device(std::move(opened)) {}

  static Bound of_options(const Device& device, const nb::dict& keywords) {
    return {read_options<Options>(keywords), device};
  }

  // NOLINTNEXTLINE(google-explicit-constructor): a stream's constructor takes it for its options.
  operator const Options&() const { return options; }

  Options options;
  Device device;
};

using BoundAnalysis = Bound<Analysis, AnalysisOptions>;
using BoundResample = Bound<Resample, ResampleOptions>;
using BoundSynthesis = Bound<Synthesis, SynthesisOptions>;
using BoundWelch = Bound<Welch, WelchOptions>;
using BoundCol2Im = Bound<Col2Im, Col2ImOptions>;

}  // namespace hopsize::python
