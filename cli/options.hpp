#pragma once

// Each operation's flags, named and defaulted as in the Python package. Each function sets its
// struct to the defaults and declares the flags that change it, so the struct must outlive the
// parsing. None declares the sample rate, which most commands take from their input.

#include <optional>
#include <string>

#include "command.hpp"
#include "hopsize/analysis.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/welch.hpp"

namespace hopsize::cli {

/// These two leave the layout frames first, which Python shows transposed.
void add_stft_options(Command& command, AnalysisOptions& options);
void add_spectrogram_options(Command& command, AnalysisOptions& options);

void add_mel_options(Command& command, AnalysisOptions& options);
void add_mfcc_options(Command& command, AnalysisOptions& options);
/// --preset, which is required, and the flags that change a preset's sizes.
void add_preset_options(Command& command, AnalysisOptions& options);
void add_band_options(Command& command, BandOptions& options);
void add_welch_options(Command& command, WelchOptions& options);
/// `count` is set by --peaks.
void add_peak_options(Command& command, PeakOptions& options, std::optional<int>& count);
/// `default_n_fft` is for the help.
void add_synthesis_options(Command& command, SynthesisOptions& options,
                           const std::string& default_n_fft = "2048");

/// librosa's power_to_db of a spectrum of this `power`: for magnitudes, amplitude_to_db.
Logarithm decibels(double power, std::optional<double> top_db);

}  // namespace hopsize::cli
