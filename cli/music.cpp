// The commands that work in notes.

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "analysis/outputs.hpp"
#include "commands.hpp"
#include "io/pictures/notes.hpp"
#include "options.hpp"
#include "picture_options.hpp"
#include "plan/plans.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

struct MusicArguments {
  FileArguments files;
  SignalArguments signal;
  PictureArguments picture;
  /// Until the flags are read, chroma has the steps of both transforms.
  AnalysisOptions options = {.framing = {.hop_length = 512}, .layout = Layout::frames_last};
  bool estimates_tuning = false;
  bool takes_constant_q = true;
  /// The last flag given that only one of the two transforms has.
  std::string fourier_flag;
  std::string constant_q_flag;
};

/// From the start of the signal, which waits in memory meanwhile.
double tuning_of(Job& job, Signal& signal, const AnalysisOptions& options, const Device& device) {
  constexpr std::int64_t kMostSamples = 1 << 24;
  const int size = options.framing.n_fft;
  const TuningOptions wanted =
      options.constant_q
          ? TuningOptions{.sr = options.sr, .bins_per_octave = options.constant_q->bins_per_octave}
          // librosa takes the bins of an odd size for those of the even one below it.
          : TuningOptions{.sr = options.sr * size / (size - size % 2),
                          .framing = options.framing,
                          .power = 2,
                          .bins_per_octave = options.chroma->n_chroma};
  return TuningEstimator(wanted, device)
      .run(signal.peek(kMostSamples / signal.channels()), job.how)
      .value_or(0);
}

void draw_notes(const MusicArguments& arguments, const std::string& format, const Work& work) {
  const AnalysisOptions& options = work.analyzer.options();
  io::HeatMap map;
  if (options.chroma) {
    map.rows = io::class_axis(options.chroma->n_chroma, options.chroma->base_c);
  } else {
    const ConstantQ& bins = *options.constant_q;
    map.rows = io::note_axis(bins.fmin, bins.n_bins, bins.bins_per_octave);
    map.decibels = 10;
    map.top_db = arguments.picture.top_db;
  }
  for (int row = 0; row < work.analyzer.values(); ++row) {
    map.centers.push_back(row);
  }
  const io::Page page = page_of(arguments.picture, format, work.job, work.signal.channels());
  write_picture(work, page, [&](const io::Columns& columns, const io::Timing& timing) {
    return io::draw_heat_map(page, columns, timing, map);
  });
}

void run_music(const MusicArguments& arguments) {
  const TaskList list = list_tasks(arguments.files, arguments.signal.wanted());
  require_unused(arguments.picture, list.format);
  const Device device(arguments.files.device);
  const bool draws = is_picture(list.format);
  AnalysisOptions wanted = arguments.options;
  if (arguments.takes_constant_q) {
    detail::require(arguments.fourier_flag.empty(), arguments.fourier_flag,
                    " must not be combined with --cqt");
    detail::require(wanted.constant_q.has_value(), "--n-bins must be a number");
    wanted.power = wanted.chroma ? 1 : 2;
    if (ConstantQ& bins = *wanted.constant_q; wanted.chroma && bins.n_bins == 0) {
      bins.n_bins = 7 * std::clamp(bins.bins_per_octave, 1, 1 << 20);
    }
  } else {
    detail::require(arguments.constant_q_flag.empty(), arguments.constant_q_flag, " needs --cqt");
    detail::require(wanted.chroma.has_value(), "--n-chroma must be a number");
    wanted.constant_q.reset();
  }
  if (draws) {
    wanted.spectrum = Spectrum::power;
    wanted.layout = Layout::frames_first;
  }
  // What is wrong for every file is said once, before any is opened.
  if (arguments.signal.sr) {
    wanted.sr = *arguments.signal.sr;
    detail::make_plan(wanted);
  }

  std::mutex mutex;
  std::map<std::pair<double, double>, Analyzer> analyzers;
  run_jobs(arguments.files, list, [&](Job& job) {
    Signal signal(job, arguments.signal, device);
    AnalysisOptions options = wanted;
    options.sr = signal.rate();
    if (arguments.estimates_tuning) {
      options.tuning = tuning_of(job, signal, options, device);
    }
    std::unique_lock lock(mutex);
    Analyzer& analyzer =
        analyzers.try_emplace({options.sr, options.tuning}, options, device).first->second;
    lock.unlock();
    if (draws) {
      draw_notes(arguments, list.format, {job, signal, analyzer});
    } else {
      write_array({job, signal, analyzer});
    }
  });
}

Command add_music_command(Command& program, const std::shared_ptr<MusicArguments>& arguments,
                          const std::string& name, const std::string& summary,
                          const std::string& examples) {
  Command command = program.add_command(name, summary, "Examples:\n" + examples,
                                        [arguments] { run_music(*arguments); });
  add_file_options(command, arguments->files, {"npy", "png", "svg"});
  add_signal_options(command, arguments->signal,
                     "Resample to this rate, or the rate of a .npy signal");
  add_flags(command, arguments->options, "hop_length pad_mode");
  command.heading("Notes");
  command.add({"--tuning", "X",
               std::string("Bins or classes above A440, or auto; default: ") +
                   (arguments->estimates_tuning ? "auto" : "0"),
               [&given = *arguments](const std::string& text) {
                 given.estimates_tuning = text == "auto";
                 given.options.tuning = given.estimates_tuning ? 0 : parse_number(text);
               }});
  return command;
}

/// Flags that also leave their name in `given`.
void add_noted_flags(Command& command, AnalysisOptions& options, std::string& given,
                     std::initializer_list<std::pair<const char*, const char*>> flags) {
  for (const auto& [keyword, flag] : flags) {
    add_flags(command, detail::keywords_of(options), std::string(keyword) + "=" + flag,
              [&options, &given, name = flag](const detail::KeywordValues& values) {
                options = detail::from_keywords(values, options);
                given = name;
              });
  }
}

void add_cqt(Command& program) {
  const auto arguments = std::make_shared<MusicArguments>();
  arguments->options.constant_q.emplace();
  Command command =
      add_music_command(program, arguments, "cqt", "Compute or draw a constant-Q transform",
                        "  hopsize cqt song.flac -o song.png\n"
                        "  hopsize cqt song.flac --bins-per-octave 36 --n-bins 252 -o song.npy");
  add_flags(command, arguments->options,
            "n_bins bins_per_octave cqt_fmin=--fmin filter_scale filter_norm=--norm sparsity "
            "cqt_scale=--scale window");
  add_page_options(command, arguments->picture);
  add_range_option(command, arguments->picture);
}

void add_chroma(Command& program) {
  const auto arguments = std::make_shared<MusicArguments>();
  AnalysisOptions& options = arguments->options;
  options.spectrum = Spectrum::power;
  options.chroma.emplace();
  options.constant_q = {.n_bins = 0, .bins_per_octave = 36};
  arguments->estimates_tuning = true;
  arguments->takes_constant_q = false;
  Command command = add_music_command(program, arguments, "chroma", "Compute or draw pitch classes",
                                      "  hopsize chroma song.flac -o song.png\n"
                                      "  hopsize chroma song.flac --cqt --tuning 0 -o song.npy");
  command.add_flag("--cqt", "From a constant-Q transform, in place of Fourier's",
                   [&given = *arguments] { given.takes_constant_q = true; });
  add_flags(command, options, "n_chroma chroma_norm=--norm chroma_threshold=--threshold base_c");
  add_noted_flags(
      command, options, arguments->constant_q_flag,
      {{"n_bins", "--n-bins"}, {"bins_per_octave", "--bins-per-octave"}, {"cqt_fmin", "--fmin"}});
  add_noted_flags(command, options, arguments->fourier_flag,
                  {{"ctroct", "--ctroct"},
                   {"octwidth", "--octwidth"},
                   {"n_fft", "--n-fft"},
                   {"win_length", "--win-length"}});
  add_flags(command, options, "window");
  add_page_options(command, arguments->picture);
}

}  // namespace

void add_music(Command& program) {
  add_chroma(program);
  add_cqt(program);
}

}  // namespace hopsize::cli
