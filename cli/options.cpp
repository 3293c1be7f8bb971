#include "options.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <string>

#include "values.hpp"

namespace hopsize::cli {
namespace {

using detail::Keyword;
using detail::KeywordType;

constexpr int kMaxPeaks = 65536;

std::string dashed(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string help_of(const Keyword& keyword) {
  std::string values = keyword.type == KeywordType::window
                           ? "povey, or one of SciPy's, such as hamming, kaiser,8 or tukey,0.25"
                           : detail::joined(keyword.choices);
  values += keyword.is_optional && !values.empty() ? ", none" : "";
  if (!keyword.default_text.empty()) {
    values += (values.empty() ? "default: " : "; default: ") + keyword.default_text;
  }
  return std::string(keyword.help) +
         (values.empty()            ? ""
          : keyword.choices.empty() ? "; "
                                    : "\n") +
         values;
}

void add_keyword(Command& command, const Keyword& keyword, const std::string& flags, bool required,
                 const ChangeOptions& change) {
  constexpr std::array kPlaceholders = {"", "N", "X", "NAME", "NAME", "X,X,...", "X,X;X,X"};
  const std::string name(keyword.name);
  command.heading(std::string(keyword.heading));
  if (keyword.type == KeywordType::flag) {
    command.add_flag(flags, std::string(keyword.help), [=] { change({{name, 1}}); });
    command.add_flag("--no" + flags.substr(1), "The opposite", [=] { change({{name, 0}}); });
    for (const std::string_view choice : keyword.choices) {
      command.add_flag(flags + "-" + dashed(choice), "By the " + std::string(choice) + " alone",
                       [=] {
                         change({{name, std::string(choice)}});
                       });
    }
    return;
  }
  command.add({.names = flags,
               .placeholder = kPlaceholders.at(static_cast<int>(keyword.type)),
               .help = help_of(keyword),
               .read = [=](const std::string& text) { change(parse_keyword(keyword, text)); },
               .required = required,
               .errors_name_it = true});
}

template <class Options>
void add_framing(Command& command, Options& options) {
  add_flags(command, options,
            "n_fft hop_length win_length window window_align pad_mode preemphasis");
  command.add_flag("--no-center", "Frames start at their hop, with no padding",
                   [change = changing(options)] {
                     change({{"padding", "none"}});
                   });
}

template <class Options>
void add_mel_spectrum(Command& command, Options& options, const std::string& norm_flag) {
  add_framing(command, options);
  add_flags(command, options,
            "power n_mels fmin fmax allow_empty mel_norm_order mel_norm=" + norm_flag);
  command.add_flag("--htk", "HTK's mel scale in place of Slaney's", [change = changing(options)] {
    change({{"mel_scale", "htk"}});
  });
}

}  // namespace

void add_flags(Command& command, const std::vector<Keyword>& keywords, const std::string& names,
               const ChangeOptions& change) {
  std::istringstream words(names);
  for (std::string word; words >> word;) {
    const bool required = std::erase(word, '!') > 0;
    const std::size_t equals = word.find('=');
    Keyword keyword = keywords.at(
        std::ranges::find(keywords, word.substr(0, equals), &Keyword::name) - keywords.begin());
    keyword.default_text = required ? "" : keyword.default_text;
    add_keyword(command, keyword,
                equals == std::string::npos ? "--" + dashed(word) : word.substr(equals + 1),
                required, change);
  }
}

void add_stft_options(Command& command, AnalysisOptions& options) { add_framing(command, options); }

void add_spectrogram_options(Command& command, AnalysisOptions& options) {
  options.spectrum = Spectrum::power;
  add_framing(command, options);
  add_flags(command, options, "power");
}

void add_mel_options(Command& command, AnalysisOptions& options) {
  options = detail::mel_spectrogram();
  add_mel_spectrum(command, options, "--norm");
}

void add_mfcc_options(Command& command, detail::MfccOptions& options) {
  add_mel_spectrum(command, options, "--mel-norm");
  add_flags(command, options, "ref top_db n_mfcc dct_type lifter");
  command.add({"--norm", "NAME", "The DCT's: ortho (default) or none",
               [change = changing(options)](const std::string& text) {
                 constexpr auto kNorms = detail::name_list("none", "ortho");
                 const bool is_ortho = parse_choice(text == "None" ? "none" : text, kNorms) == 1;
                 change({{"orthonormal", std::int64_t{is_ortho}}});
               }});
}

void add_preset_options(Command& command, AnalysisOptions& options) {
  command.heading("Model");
  command.add({.names = "--preset",
               .placeholder = "P",
               .help = "The front end that the options below change; see `hopsize presets`",
               .read =
                   [&options](const std::string& name) {
                     parse_choice(name, presets());
                     options = preset(name);
                   },
               .required = true});
  for (Keyword& keyword : detail::keywords_of(options)) {
    keyword.default_text.clear();
    // --sr describes the input, and --window takes its own parameters.
    if (keyword.name != "kaiser_beta" && keyword.name != "window_parameters") {
      add_keyword(command, keyword,
                  keyword.name == "sr" ? "--preset-sr" : "--" + dashed(keyword.name), false,
                  changing(options));
    }
  }
}

void add_band_options(Command& command, BandOptions& options) {
  add_flags(command, options, "edges measure floor_db");
  add_framing(command, options);
}

void add_describe_options(Command& command, AnalysisOptions& options) {
  options = {
      .framing = {.hop_length = 512}, .spectrum = Spectrum::power, .layout = Layout::frames_last};
  command.heading("Descriptors");
  // With no flag for the opposite, which would leave none named.
  for (const Keyword& keyword : detail::keywords_of(options)) {
    if (keyword.heading == "Descriptors" && keyword.default_text == "false") {
      command.add_flag("--" + dashed(keyword.name), std::string(keyword.help),
                       [change = changing(options), name = std::string(keyword.name)] {
                         change({{name, 1}});
                       });
    }
  }
  add_flags(command, options,
            "roll_percent bandwidth_power contrast_fmin contrast_bands contrast_quantile");
  add_framing(command, options);
}

AnalysisOptions with_some_descriptors(AnalysisOptions options) {
  if (Descriptors& own = options.descriptors; !own.any()) {
    own.rms = own.zero_crossing_rate = own.spectral_centroid = true;
    own.spectral_bandwidth = own.spectral_rolloff = own.spectral_flatness = true;
  }
  return options;
}

void add_filter_options(Command& command, ResampleOptions& options) {
  add_flags(command, options, "res_type lowpass_filter_width rolloff beta scale");
}

void add_welch_options(Command& command, WelchOptions& options) {
  add_flags(command, options, "nperseg noverlap nfft window detrend scaling");
}

void add_peak_options(Command& command, PeakOptions& options, std::optional<int>& count) {
  add_flags(command, options, "mode interpolate");
  command.add({"-k,--peaks", "K", "The K largest peaks", into(count, 1, kMaxPeaks)});
}

void add_synthesis_options(Command& command, SynthesisOptions& options) {
  std::vector<Keyword> keywords = detail::keywords_of(options);
  Keyword& padding = *std::ranges::find(keywords, "padding", &Keyword::name);
  // Kaldi's framings have no inverse.
  padding.choices = padding.choices.first(static_cast<int>(Padding::kaldi_snip));
  command.heading("Frames");
  command.add_flag("--no-center", "The same as --padding none",
                   [&options] { options.padding = Padding::none; });
  add_flags(command, keywords, "hop_length win_length window window_align padding",
            changing(options));
}

}  // namespace hopsize::cli
