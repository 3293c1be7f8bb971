#pragma once

// From options to stages. Each throws std::invalid_argument, before any large allocation, for
// options that it refuses.

#include <cstdint>
#include <string_view>
#include <vector>

#include "hopsize/analysis.hpp"
#include "hopsize/col2im.hpp"
#include "hopsize/decibels.hpp"
#include "hopsize/estimator.hpp"
#include "hopsize/real_fft.hpp"
#include "hopsize/resample.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/welch.hpp"
#include "plan/plan.hpp"

namespace hopsize::detail {

/// Engines read int16 as PCM. This undoes that, exactly.
constexpr double face_value(DataType type) { return type == DataType::int16 ? 32768 : 1; }

Plan make_plan(const AnalysisOptions& options);
stage::Describe make_describe(const AnalysisOptions& options);
/// The descriptors alone, from a spectrogram.
Plan describe_magnitudes(const AnalysisOptions& options);
Plan make_plan(const SynthesisOptions& options);
/// A job may have any number of channels, unless it is for a gradient.
Plan make_plan(const Col2ImOptions& options, int channels = 1);
Plan make_plan(const DecibelOptions& options, DataType input);
Plan make_plan(const ResampleOptions& options);
/// `from` and `to` are what the caller calls the two rates.
void check_rates(std::string_view from, double orig_sr, std::string_view to, double target_sr);
Stage make_resampler(const ResampleOptions& options, std::string_view from, std::string_view to);

/// The transform of each `size` samples as they are, and its inverse.
AnalysisOptions plain_transform(int size, DataType signal);
SynthesisOptions plain_inverse(int size);
AnalysisOptions plain_transform(int size, DataType signal, FftNorm norm);
SynthesisOptions plain_inverse(int size, FftNorm norm);

enum class WelchResult { psd, peaks };
/// From samples of this type. The part from its Power on starts at spectra.
Plan make_plan(const WelchOptions& options, DataType signal = DataType::float32,
               WelchResult result = WelchResult::psd);
std::vector<double> welch_frequencies(const WelchOptions& options);
/// For peaks, of a `psd` alone.
Plan make_plan(const EstimatorOptions& options, WelchResult result = WelchResult::psd);
std::vector<double> estimator_frequencies(const EstimatorOptions& options);

Plan two_sided_plan(const Framing& framing, bool is_iq);
/// From a real signal's size/2 + 1 bins, as complex samples, to its analytic signal as one frame.
Plan analytic_plan(int size);

}  // namespace hopsize::detail
