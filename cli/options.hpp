#pragma once

// Each operation's flags, from the keyword table. A flag's default is what the struct holds when
// the flag is declared, and the struct must outlive the parsing. No operation declares the sample
// rate, which most commands take from their input.

#include <optional>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "hopsize/hopsize.hpp"
#include "plan/keywords.hpp"
#include "plan/recipes.hpp"

namespace hopsize::cli {

using ChangeOptions = std::function<void(const detail::KeywordValues&)>;

/// `names` are keywords with spaces between them. "sr=--fs,--sr" gives one other flags than its
/// own, and "stride!" makes one required.
void add_flags(Command& command, const std::vector<detail::Keyword>& keywords,
               const std::string& names, const ChangeOptions& change);

template <class Options>
ChangeOptions changing(Options& options) {
  return [&options](const auto& given) { options = detail::from_keywords(given, options); };
}

template <class Options>
void add_flags(Command& command, Options& options, const std::string& names) {
  add_flags(command, detail::keywords_of(options), names, changing(options));
}

/// These two leave the layout frames first, which Python shows transposed.
void add_stft_options(Command& command, AnalysisOptions& options);
void add_spectrogram_options(Command& command, AnalysisOptions& options);

void add_mel_options(Command& command, AnalysisOptions& options);
void add_mfcc_options(Command& command, detail::MfccOptions& options);
/// --preset, which is required, and a flag for each of a preset's fields.
void add_preset_options(Command& command, AnalysisOptions& options);
void add_band_options(Command& command, BandOptions& options);
void add_describe_options(Command& command, AnalysisOptions& options);
/// If none was asked for, all but the contrast, whose octaves need a high rate.
AnalysisOptions with_some_descriptors(AnalysisOptions options);
void add_filter_options(Command& command, ResampleOptions& options);
void add_welch_options(Command& command, WelchOptions& options);
/// `count` is set by --peaks.
void add_peak_options(Command& command, PeakOptions& options, std::optional<int>& count);
/// All but --n-fft, which `invert` takes from its input.
void add_synthesis_options(Command& command, SynthesisOptions& options);

}  // namespace hopsize::cli
