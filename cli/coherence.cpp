#include <fmt/core.h>

#include <array>
#include <memory>

#include "commands.hpp"
#include "estimation.hpp"
#include "io/npy.hpp"
#include "io/pictures/pictures.hpp"
#include "json.hpp"
#include "options.hpp"
#include "picture_options.hpp"
#include "plan/plans.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

struct CoherenceArguments {
  FileArguments files;
  SignalArguments signal = {.all_channels = true, .at_face_value = true};
  PictureArguments picture;
  EstimatorOptions options = {.estimate = Estimate::coherence};
  std::pair<int, int> pair = {0, 1};
};

template <class T>
void write_coherence(const CoherenceArguments& arguments, const TaskList& list, Job& job,
                     const Signal& signal, const std::vector<double>& hertz,
                     const std::vector<T>& values) {
  const auto lines = [&](std::string text, const char* form) {
    for (std::size_t bin = 0; bin < values.size(); ++bin) {
      text += fmt::format(fmt::runtime(form), hertz[bin], values[bin]);
    }
    return text;
  };
  if (list.format.empty()) {
    job.print((list.is_batch ? job.input.name() + "\n" : "") +
              lines("frequency (Hz)  coherence\n", "{:>14.7g}  {:>9.4f}\n") +
              (list.is_batch ? "\n" : ""));
  } else if (list.format == "npy") {
    io::write_npy(*job.output, std::array<std::int64_t, 1>{std::ssize(values)}, values);
  } else if (list.format == "csv") {
    job.output->write(lines("frequency,coherence\n", "{},{}\n"));
  } else if (list.format == "json") {
    job.output->write(fmt::format("{{\"frequencies\": {},\n \"coherence\": {}}}\n",
                                  json_list(hertz), json_list(values)));
  } else {
    job.output->write(
        io::draw_coherence(page_of(arguments.picture, list.format, job, 1),
                           std::vector<float>(values.begin(), values.end()), hertz[1],
                           frequency_axis(arguments.picture, hertz[1], signal.rate())));
  }
}

void run_coherence(const CoherenceArguments& arguments) {
  const TaskList list = list_tasks(arguments.files, arguments.signal.wanted());
  require_unused(arguments.picture, list.format);
  const Device device(arguments.files.device);
  detail::make_plan(arguments.options);
  run_jobs(arguments.files, list, [&](Job& job) {
    Signal signal(job, arguments.signal, device);
    Estimation estimation(arguments.options, device, job, signal, arguments.pair);
    const std::vector<double>& hertz = estimation.frequencies();
    std::vector<float> narrow(hertz.size());
    std::vector<double> wide(hertz.size());
    if (signal.type() == DataType::float64) {
      estimation.values(view(wide));
      narrow.assign(wide.begin(), wide.end());
    } else {
      estimation.values(view(narrow));
    }
    if (signal.has_float64_results()) {
      write_coherence(arguments, list, job, signal, hertz, wide);
    } else {
      write_coherence(arguments, list, job, signal, hertz, narrow);
    }
  });
}

}  // namespace

void add_coherence(Command& program) {
  const auto arguments = std::make_shared<CoherenceArguments>();
  Command command = program.add_command(
      "coherence", "Estimate how closely two channels are related at each frequency",
      "Examples:\n"
      "  hopsize coherence stereo.wav --nperseg 4096 -o stereo.png\n"
      "  hopsize coherence eeg.npy --sr 250 --pair 3,7 -o eeg.csv\n\n"
      "Without -o it prints a line for each frequency.",
      [arguments] { run_coherence(*arguments); });
  add_file_options(command, arguments->files, {"npy", "csv", "json", "png", "svg"}, false);
  add_rate_option(command, arguments->signal,
                  "Resample to this rate, or the rate of a .npy signal");
  command.add({"--pair", "A,B", "The two channels, from 0; default: 0,1",
               [arguments](const std::string& text) {
                 const std::size_t comma = text.find(',');
                 detail::require(comma != std::string::npos, "must be two channels, such as 0,1");
                 arguments->pair = {parse_whole_number(text.substr(0, comma), 0, 65534),
                                    parse_whole_number(text.substr(comma + 1), 0, 65534)};
               }});
  add_flags(command, arguments->options.segments, "nperseg noverlap nfft window detrend");
  add_page_options(command, arguments->picture);
  add_frequency_axis_options(command, arguments->picture);
}

}  // namespace hopsize::cli
