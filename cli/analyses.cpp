// The commands that turn a signal into frames.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "analysis/outputs.hpp"
#include "commands.hpp"
#include "io/npy.hpp"
#include "options.hpp"
#include "picture_options.hpp"
#include "plan/framing.hpp"
#include "plan/option_limits.hpp"
#include "plan/plans.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

constexpr int kUnset = std::numeric_limits<int>::min();
constexpr const char* kRateHelp = "Resample to this rate, or the rate of a .npy signal";

enum class Kind { features, stft, spectrogram, mel, mfcc, bands, describe };

struct Arguments {
  Kind kind = Kind::features;
  FileArguments files;
  SignalArguments signal;
  PictureArguments picture;
  AnalysisOptions options;
  detail::MfccOptions mfcc;
  BandOptions bands;
};

/// Frames of about 40 ms show both the harmonics and the syllables of speech. A whole linear axis
/// has little use for more bins than it has pixels.
int picture_fft_size(const PictureArguments& picture, double rate, std::optional<int> win_length) {
  const bool is_whole = picture.axis == io::AxisScale::linear && !picture.fmin && !picture.fmax;
  const double most = is_whole ? 1.5 * picture.height.value_or(600) : 8192;
  const double wanted = std::max<double>(std::clamp(std::min(0.03 * rate, most), 256.0, 8192.0),
                                         win_length.value_or(0));
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::min<double>(wanted, detail::kMaxFftSize))));
}

AnalysisOptions options_at(const Arguments& arguments, double rate, bool draws) {
  AnalysisOptions options = arguments.kind == Kind::mfcc ? mfcc(arguments.mfcc) : arguments.options;
  if (arguments.kind == Kind::bands) {
    BandOptions bands = arguments.bands;
    bands.sr = rate;
    bands.measure = draws ? BandMeasure::dbfs : bands.measure;
    options = band_levels(bands);
    if (draws) {
      options.log.reset();
    }
  }
  if (arguments.kind == Kind::describe) {
    options = with_some_descriptors(options);
  }
  options.sr = rate;
  if (options.framing.n_fft == kUnset) {
    options.framing.n_fft =
        draws ? picture_fft_size(arguments.picture, rate, options.framing.win_length)
              : Framing{}.n_fft;
  }
  if (arguments.kind != Kind::features) {
    options.layout = draws ? Layout::frames_first : Layout::frames_last;
  }
  return options;
}

/// Where several frames share a column of pixels, windows that overlap by half show as much as the
/// usual ones do, in half the time.
std::optional<int> picture_hop(const Arguments& arguments, Signal& signal) {
  const Framing framing = options_at(arguments, signal.rate(), true).framing;
  const int half = framing.win_length.value_or(framing.n_fft) / 2;
  const std::int64_t enough = std::int64_t{half} * arguments.picture.width;
  const bool is_long = arguments.kind == Kind::spectrogram && !framing.hop_length && half > 0 &&
                       enough * signal.channels() <= 1 << 22 && !signal.left_within(enough);
  return is_long ? std::optional(half) : std::nullopt;
}

io::HeatMap heat_map_of(const Arguments& arguments, const Analyzer& analyzer) {
  const AnalysisOptions& options = analyzer.options();
  io::HeatMap map;
  map.top_db = arguments.picture.top_db;
  if (!options.log) {
    map.decibels = 20 / options.power;
  }
  const auto values = static_cast<double>(analyzer.values());
  const double bin_hertz = options.sr / options.framing.n_fft;
  const std::string_view rows = detail::make_plan(options).output().name;
  const bool has_no_hertz = rows != "mels" && rows != "bins";
  if (has_no_hertz) {
    const char* label = rows == "coefficients" ? "Coefficient"
                        : rows == "bands"      ? "Filter"
                                               : "Value";
    map.rows = {label, -0.5, values - 0.5, io::Unit::count};
  } else if (options.mel) {
    const bool is_slaney = options.mel->scale == MelScale::slaney;
    map.rows = {"Frequency (Hz)", options.mel->fmin, options.mel->fmax.value_or(options.sr / 2),
                io::Unit::hertz, is_slaney ? io::AxisScale::mel : io::AxisScale::htk_mel};
  } else {
    map.rows = frequency_axis(arguments.picture, bin_hertz, options.sr);
  }
  for (int row = 0; row < values; ++row) {
    map.centers.push_back(has_no_hertz  ? row
                          : options.mel ? map.rows.value((row + 1) / (values + 1))
                                        : row * bin_hertz);
  }
  return map;
}

std::vector<std::string> columns_of(const AnalysisOptions& options, std::span<const double> edges) {
  std::vector<std::string> columns;
  const Descriptors& own = options.descriptors;
  for (std::size_t band = 1; band < edges.size() && !own.any(); ++band) {
    columns.push_back(fmt::format("{:g}-{:g} Hz", edges[band - 1], edges[band]));
  }
  for (const auto& [name, is_set] : {std::pair("rms", own.rms),
                                     {"zero_crossing_rate", own.zero_crossing_rate},
                                     {"spectral_centroid", own.spectral_centroid},
                                     {"spectral_bandwidth", own.spectral_bandwidth},
                                     {"spectral_rolloff", own.spectral_rolloff},
                                     {"spectral_flatness", own.spectral_flatness}}) {
    columns.insert(columns.end(), is_set ? 1 : 0, name);
  }
  for (int band = 0; own.spectral_contrast && band <= own.contrast_bands; ++band) {
    columns.push_back(fmt::format("spectral_contrast_{}", band));
  }
  return columns;
}

void write_output(const Arguments& arguments, const std::string& format, const Work& work) {
  std::vector<double> edges = arguments.bands.edges;
  if (format == "npy") {
    write_array(work);
  } else if (format == "csv") {
    write_csv(work, columns_of(work.analyzer.options(), edges));
  } else if (format == "json") {
    write_band_json(work, edges);
  } else if (const io::Page page =
                 page_of(arguments.picture, format, work.job, work.signal.channels());
             arguments.kind == Kind::bands) {
    edges.back() = std::min(edges.back(), work.signal.rate() / 2);
    write_picture(work, page, [&](const io::Columns& columns, const io::Timing& timing) {
      return io::draw_waveform(page, columns, timing, edges);
    });
  } else {
    const io::HeatMap map = heat_map_of(arguments, work.analyzer);
    write_picture(work, page, [&](const io::Columns& columns, const io::Timing& timing) {
      return io::draw_heat_map(page, columns, timing, map);
    });
  }
}

void analyze(Arguments& arguments) {
  // The signal resamples itself, since a file can change its rate.
  if (const std::optional rate = arguments.options.input_sr) {
    detail::require(arguments.signal.sr.value_or(*rate) == *rate, "--input-sr ", *rate,
                    " and --sr both state the signal's rate, and must agree");
    arguments.signal.sr = std::exchange(arguments.options.input_sr, {});
  }
  arguments.signal.resampling.res_type = arguments.options.res_type;
  const TaskList list = list_tasks(arguments.files, arguments.signal.wanted());
  require_unused(arguments.picture, list.format);
  const Device device(arguments.files.device);
  const bool draws = is_picture(list.format);
  const auto fixed_rate =
      arguments.kind == Kind::features ? std::optional(arguments.options.sr) : arguments.signal.sr;
  // What is wrong for every file is said once, before any is opened.
  detail::require(
      !draws || arguments.kind != Kind::features || arguments.options.spectrum == Spectrum::power,
      "a picture needs --spectrum power");
  if (fixed_rate) {
    detail::make_plan(options_at(arguments, *fixed_rate, draws));
  } else {
    detail::make_frame(arguments.kind == Kind::bands ? arguments.bands.framing
                                                     : options_at(arguments, 1, draws).framing);
  }

  std::mutex mutex;
  std::map<std::pair<double, std::optional<int>>, Analyzer> analyzers;
  const auto analyzer_for = [&](Signal& signal, Job& job) -> Analyzer& {
    const std::pair key(signal.rate(), draws ? picture_hop(arguments, signal) : std::nullopt);
    const std::scoped_lock lock(mutex);
    if (!analyzers.contains(key)) {
      AnalysisOptions options = options_at(arguments, signal.rate(), draws);
      options.framing.hop_length = key.second ? key.second : options.framing.hop_length;
      for (const std::string& warning :
           analyzers.try_emplace(key, options, device).first->second.plan().warnings()) {
        job.warn(warning);
      }
    }
    return analyzers.at(key);
  };
  run_jobs(arguments.files, list, [&](Job& job) {
    if (arguments.signal.sr && arguments.signal.sr != fixed_rate && !io::is_npy(job.input)) {
      job.warn(job.input.name() + ": --sr is for .npy signals; audio gets the preset's rate");
    }
    Signal signal(job, arguments.signal, device, fixed_rate);
    write_output(arguments, list.format, {job, signal, analyzer_for(signal, job)});
  });
}

/// Declares what all of them share, and lets `add_own` declare the rest.
void add_analysis(Command& program, Kind kind, const std::string& name, const std::string& summary,
                  const std::string& examples, std::vector<std::string> formats,
                  void (*add_own)(Command&, Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->kind = kind;
  arguments->signal.float32_results = kind == Kind::features;
  Command command = program.add_command(name, summary, "Examples:\n" + examples,
                                        [arguments] { analyze(*arguments); });
  add_file_options(command, arguments->files, std::move(formats));
  add_signal_options(command, arguments->signal,
                     kind == Kind::features ? "The rate of a .npy signal" : kRateHelp);
  add_own(command, *arguments);
}

}  // namespace

void add_analyses(Command& program) {
  const std::vector<std::string> arrays_and_pictures = {"npy", "png", "svg"};
  add_analysis(program, Kind::features, "features", "Compute a model's input features",
               "  hopsize features talk.mp3 --preset whisper-128 -o talk.npy\n"
               "  hopsize features corpus/ --preset kaldi-fbank --skip-existing -o features/",
               arrays_and_pictures, [](Command& command, Arguments& arguments) {
                 command.add({"--pad-to", "N", "Extend with zeros, or cut, to N samples",
                              into(arguments.signal.pad_to, 1, 4'000'000'000)});
                 add_preset_options(command, arguments.options);
                 add_page_options(command, arguments.picture);
               });
  add_analysis(program, Kind::spectrogram, "spectrogram", "Compute or draw a spectrogram",
               "  hopsize spectrogram song.flac --axis log -o song.png\n"
               "  hopsize spectrogram talk.wav --n-fft 512 --power 1 -o talk.npy\n\n"
               "A picture's default --n-fft follows the rate and the axis.",
               arrays_and_pictures, [](Command& command, Arguments& arguments) {
                 add_spectrogram_options(command, arguments.options);
                 arguments.options.framing.n_fft = kUnset;
                 add_page_options(command, arguments.picture);
                 add_frequency_axis_options(command, arguments.picture);
                 add_range_option(command, arguments.picture);
               });
  add_analysis(
      program, Kind::mel, "mel", "Compute or draw a mel spectrogram",
      "  hopsize mel song.mp3 -o song.svg\n"
      "  hopsize mel talk.wav --sr 16000 --n-fft 512 --hop-length 160 --n-mels 80 -o talk.npy",
      arrays_and_pictures, [](Command& command, Arguments& arguments) {
        add_mel_options(command, arguments.options);
        add_page_options(command, arguments.picture);
        add_range_option(command, arguments.picture);
      });
  add_analysis(program, Kind::mfcc, "mfcc", "Compute or draw mel cepstra",
               "  hopsize mfcc talk.wav --n-mfcc 13 -o talk.npy\n"
               "  hopsize mfcc clips/ --sr 22050 -o cepstra/",
               arrays_and_pictures, [](Command& command, Arguments& arguments) {
                 add_mfcc_options(command, arguments.mfcc);
                 add_page_options(command, arguments.picture);
               });
  add_analysis(program, Kind::bands, "bands", "Measure band levels, or draw them as a waveform",
               "  hopsize bands track.mp3 -o track.png\n"
               "  hopsize bands track.mp3 --edges 0,250,4000,20000 -o levels.csv",
               {"npy", "csv", "json", "png", "svg"}, [](Command& command, Arguments& arguments) {
                 add_band_options(command, arguments.bands);
                 add_page_options(command, arguments.picture);
               });
  add_analysis(program, Kind::describe, "describe", "Tabulate each frame's level and timbre",
               "  hopsize describe song.flac -o song.csv\n"
               "  hopsize describe clips/ --rms --spectral-contrast --format npy -o tables/\n\n"
               "If no descriptor is named, it gives all but the contrast.",
               {"csv", "npy"}, [](Command& command, Arguments& arguments) {
                 add_describe_options(command, arguments.options);
               });
  add_analysis(program, Kind::stft, "stft", "Compute complex spectra, which `invert` takes",
               "  hopsize stft talk.wav --n-fft 1024 -o talk.npy\n"
               "  hopsize stft song.flac --channel all -o song.npy",
               {"npy"}, [](Command& command, Arguments& arguments) {
                 add_stft_options(command, arguments.options);
               });
}

}  // namespace hopsize::cli
