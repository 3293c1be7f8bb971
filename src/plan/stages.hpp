#pragma once

#include <span>
#include <variant>

#include "plan/stages/affine.hpp"
#include "plan/stages/clamp.hpp"
#include "plan/stages/col2im.hpp"
#include "plan/stages/constant_q.hpp"
#include "plan/stages/cross.hpp"
#include "plan/stages/dct.hpp"
#include "plan/stages/deltas.hpp"
#include "plan/stages/describe.hpp"
#include "plan/stages/dither.hpp"
#include "plan/stages/extrapolate.hpp"
#include "plan/stages/filterbank.hpp"
#include "plan/stages/flux.hpp"
#include "plan/stages/frame.hpp"
#include "plan/stages/inverse_transform.hpp"
#include "plan/stages/logarithm.hpp"
#include "plan/stages/magnitude.hpp"
#include "plan/stages/mean.hpp"
#include "plan/stages/pcen.hpp"
#include "plan/stages/peaks.hpp"
#include "plan/stages/phasor.hpp"
#include "plan/stages/pitches.hpp"
#include "plan/stages/power.hpp"
#include "plan/stages/resample.hpp"
#include "plan/stages/stack.hpp"
#include "plan/stages/standardize.hpp"
#include "plan/stages/transform.hpp"
#include "plan/stages/two_sided.hpp"
#include "plan/stages/unit_norm.hpp"

namespace hopsize::stage {

// clang-format off
/// A line for each file.
using Stage = std::variant<
    Affine,
    Clamp, ClampGradient,
    Col2Im, Im2Col,
    ConstantQ, ComplexFilterbank,
    CrossMean, CrossMedian,
    Dct,
    Deltas,
    Describe,
    Dither,
    Extrapolate,
    Filterbank,
    Flux,
    Frame, Unpad, Unemphasize,
    InverseTransform, DivideByEnvelope,
    Logarithm, LogarithmGradient,
    Magnitude,
    Mean,
    Pcen,
    Peaks,
    Phasor, PhasorGradient,
    Pitches, CountPitches,
    Power, PowerGradient,
    Resample, ResampleBlocks,
    Stack, Unstack,
    Standardize, StandardizeGradient,
    Transforms,
    Transform, ScaleEnds,
    UnitNorm>;
// clang-format on

inline Facts facts_of(const Stage& stage, const Values& input) {
  return std::visit([&](const auto& known) { return known.facts(input); }, stage);
}

inline Values values_after(std::span<const Stage> stages, Values values = {}) {
  for (const Stage& stage : stages) {
    values = facts_of(stage, values).values;
  }
  return values;
}

}  // namespace hopsize::stage
