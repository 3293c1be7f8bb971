#pragma once

// Each declares an operation's sizes and arrays in an empty program, and launches its plan there.
// Each throws std::invalid_argument for options that it refuses.

#include <cstdint>
#include <optional>

#include "engine/job.hpp"
#include "export/program.hpp"
#include "hopsize/analysis.hpp"
#include "hopsize/col2im.hpp"
#include "hopsize/decibels.hpp"
#include "hopsize/resample.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/welch.hpp"

namespace hopsize::exporting {

/// With `takes_lengths`, each clip has a length of its own.
void add_analysis(Program& program, const AnalysisOptions& options,
                  std::optional<std::int64_t> pad_to, bool takes_lengths);
void add_resample(Program& program, const ResampleOptions& options, bool takes_lengths);
void add_rfft(Program& program, int size);

/// `layout` is that of the spectra.
void add_synthesis(Program& program, const SynthesisOptions& options, detail::InputForm form,
                   Layout layout);
void add_irfft(Program& program, int size);

struct WelchExport {
  WelchOptions options;
  /// Empty for a signal.
  std::optional<detail::InputForm> spectra;
  /// Empty for the PSD.
  std::optional<int> peaks;
  PeakOptions peak_options;
};

void add_welch(Program& program, const WelchExport& request);
void add_col2im(Program& program, const Col2ImOptions& options, int channels);
void add_decibels(Program& program, const DecibelOptions& options);

}  // namespace hopsize::exporting
