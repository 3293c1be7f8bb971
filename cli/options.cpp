#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "values.hpp"

namespace hopsize::cli {
namespace {

constexpr int kMaxPeaks = 65536;

std::string with_default(std::string_view help, const auto& value) {
  return fmt::format("{}; default: {}", help, value);
}

void add_window(Command& command, Window& window) {
  command.add({"--window", "W",
               "hann (default), hamming, blackman, boxcar, povey or kaiser,BETA;\n"
               "periodic, unless the name ends in _symmetric",
               into(window)});
}

/// What analysis and synthesis share.
template <class Options>
void add_frame_shape(Command& command, Options& options, const std::string& default_n_fft) {
  command.heading("Frames");
  command.add({"--n-fft", "N", with_default("The transform's size, 2 to 65536", default_n_fft),
               into(options.n_fft)});
  command.add({"--hop-length", "N",
               with_default("Samples from one frame to the next",
                            options.hop_length ? std::to_string(*options.hop_length)
                                               : "a quarter of the window"),
               into(options.hop_length)});
  command.add(
      {"--win-length", "N", "The window's length; default: n-fft", into(options.win_length)});
  add_window(command, options.window);
  command.add({"--window-align", "A", "Where a short window sits: center (default) or left",
               into(options.window_align)});
  command.add_flag("--no-center", "Frames start at their hop, with no padding",
                   [&options] { options.padding = Padding::none; });
}

void add_framing(Command& command, Framing& framing) {
  add_frame_shape(command, framing, std::to_string(framing.n_fft));
  command.add({"--pad-mode", "M", "constant (default), reflect, edge or symmetric",
               into(framing.pad_mode)});
  command.add({"--preemphasis", "A", "Filter first: y[n] - A y[n-1]; default: 0",
               into(framing.preemphasis)});
}

void add_power_spectrum(Command& command, AnalysisOptions& options) {
  add_framing(command, options.framing);
  command.add({"--power", "P", "2 (default) for power, 1 for magnitude", into(options.power)});
}

void add_mel_spectrum(Command& command, AnalysisOptions& options, const std::string& norm_name) {
  options = {.framing = {.hop_length = 512},
             .spectrum = Spectrum::power,
             .mel = MelFilters{},
             .layout = Layout::frames_last};
  add_power_spectrum(command, options);
  MelFilters& mel = *options.mel;
  command.heading("Mel filters");
  command.add({"--n-mels", "N", with_default("How many", mel.n_mels), into(mel.n_mels)});
  command.add({"--fmin", "HZ", "Where they start; default: 0", into(mel.fmin)});
  command.add({"--fmax", "HZ", "Where they end; default: half the rate", into(mel.fmax)});
  command.add_flag("--htk", "HTK's mel scale in place of Slaney's",
                   [&mel] { mel.scale = MelScale::htk; });
  command.add(
      {norm_name, "K", "slaney (default) for equal areas, none for peaks of 1", into(mel.norm)});
}

}  // namespace

Logarithm decibels(double power, std::optional<double> top_db) {
  constexpr double kFloorDecibels = -100;
  const double multiplier = 20 / power;
  return {.base = LogBase::ten,
          .multiplier = multiplier,
          .floor = std::pow(10, kFloorDecibels / multiplier),
          .top = top_db};
}

void add_stft_options(Command& command, AnalysisOptions& options) {
  options = {};
  add_framing(command, options.framing);
}

void add_spectrogram_options(Command& command, AnalysisOptions& options) {
  options = {.spectrum = Spectrum::power};
  add_power_spectrum(command, options);
}

void add_mel_options(Command& command, AnalysisOptions& options) {
  add_mel_spectrum(command, options, "--norm");
}

void add_mfcc_options(Command& command, AnalysisOptions& options) {
  add_mel_spectrum(command, options, "--mel-norm");
  Logarithm& log = options.log.emplace(decibels(2, 80));
  Cepstrum& cepstrum = options.cepstrum.emplace();
  command.heading("Cepstrum");
  command.add({"--n-mfcc", "N", with_default("How many coefficients", cepstrum.n_mfcc),
               into(cepstrum.n_mfcc)});
  command.add({"--norm", "K", "The DCT's: ortho (default) or none", [&](const std::string& text) {
                 constexpr auto kNorms = detail::name_list("ortho", "none");
                 cepstrum.orthonormal = parse_choice(text == "None" ? "none" : text, kNorms) == 0;
               }});
  command.add({"--lifter", "L", "Default: 0, for no liftering", into(cepstrum.lifter)});
  command.add({"--ref", "X", "The power that reads 0 dB; default: 1", [&](const std::string& text) {
                 log.shift = -10 * std::log10(std::max(std::abs(parse_number(text)), log.floor));
               }});
  command.add({"--top-db", "DB", "The range kept below the loudest mel, or none; default: 80",
               into(log.top)});
}

void add_preset_options(Command& command, AnalysisOptions& options) {
  // Every preset has mel filters, so these stay in place when one is assigned.
  options = {.mel = MelFilters{}};
  command.heading("Model");
  command.add({.names = "--preset",
               .placeholder = "P",
               .help = "The model's front end; see `hopsize presets`",
               .read =
                   [&options](const std::string& name) {
                     parse_choice(name, presets());
                     options = preset(name);
                   },
               .required = true});
  command.heading("For a model that differs from its preset");
  Framing& framing = options.framing;
  MelFilters& mel = *options.mel;
  command.add({"--n-fft", "N", "The transform's size", into(framing.n_fft)});
  command.add(
      {"--hop-length", "N", "Samples from one frame to the next", into(framing.hop_length)});
  command.add({"--win-length", "N", "The window's length", into(framing.win_length)});
  command.add({"--n-mels", "N", "How many mel filters", into(mel.n_mels)});
  command.add({"--fmin", "HZ", "Where they start", into(mel.fmin)});
  command.add({"--fmax", "HZ", "Where they end", into(mel.fmax)});
}

void add_band_options(Command& command, BandOptions& options) {
  options = {};
  command.heading("Bands");
  command.add({"--edges", "HZ,HZ,...", "The bands' bounds; default: 0,200,2000,16000",
               into(options.edges)});
  command.add(
      {"--measure", "M", "dbfs (default), magnitude or magnitude_db", into(options.measure)});
  command.add({"--floor-db", "DB", with_default("What silence reads", options.floor_db),
               into(options.floor_db)});
  add_framing(command, options.framing);
}

void add_welch_options(Command& command, WelchOptions& options) {
  options = {};
  command.heading("Segments");
  command.add({"--nperseg", "N", with_default("A segment's length, 2 to 65536", options.nperseg),
               into(options.nperseg)});
  command.add({"--noverlap", "N", "Samples that two segments share; default: half",
               into(options.noverlap)});
  command.add({"--nfft", "N", "The transform's size; default: nperseg", into(options.nfft)});
  add_window(command, options.window);
  command.add(
      {"--detrend", "D", "constant (default), linear or none", [&](const std::string& text) {
         parse(text == "False" || text == "false" ? "none" : text, options.detrend);
       }});
  command.add({"--scaling", "S", "density (default), spectrum or raw", into(options.scaling)});
}

void add_peak_options(Command& command, PeakOptions& options, std::optional<int>& count) {
  options = {};
  command.heading("Peaks");
  command.add({"-k,--peaks", "K", "The K largest peaks", into(count, 1, kMaxPeaks)});
  command.add(
      {"--mode", "M", "maxima (default) ranks local maxima, bins every bin", into(options.mode)});
  command.add_flag("--interpolate", "Refine each maximum between its bins",
                   [&options] { options.interpolate = true; });
}

void add_synthesis_options(Command& command, SynthesisOptions& options,
                           const std::string& default_n_fft) {
  options = {};
  add_frame_shape(command, options, default_n_fft);
  command.add({"--padding", "P", "center (default), none, or same for frames x hop samples",
               into(options.padding)});
}

}  // namespace hopsize::cli
