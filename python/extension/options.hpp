#pragma once

// Option structs from Python's flat keywords. A keyword that is unknown, or of the wrong type,
// throws std::invalid_argument.

#include <nanobind/nanobind.h>

#include "hopsize/hopsize.hpp"

namespace hopsize::python {

AnalysisOptions analysis_options(AnalysisOptions base, const nanobind::dict& keywords);
BandOptions band_options(const nanobind::dict& keywords);
SynthesisOptions synthesis_options(const nanobind::dict& keywords);
WelchOptions welch_options(const nanobind::dict& keywords);
PeakOptions peak_options(const nanobind::dict& keywords);
Col2ImOptions col2im_options(const nanobind::dict& keywords);
DecibelOptions decibel_options(const nanobind::dict& keywords);

}  // namespace hopsize::python
