#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "hopsize/analysis.hpp"
#include "io/audio_reader.hpp"
#include "io/input_file.hpp"
#include "io/npy.hpp"
#include "io/output_file.hpp"
#include "options.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

constexpr std::int64_t kMaxThreads = 4096;
constexpr std::int64_t kMaxPadTo = 4'000'000'000;

struct Arguments {
  std::vector<std::string> files;
  AnalysisOptions options;
  std::string output;
  std::string device = "cpu";
  int threads = 0;
  std::optional<std::int64_t> pad_to;
};

/// Reads past `limit` too, since only the file's end shows whether it is whole.
std::vector<float> read_samples(io::InputFile& file, int sample_rate,
                                std::optional<std::int64_t> limit) {
  io::AudioReader reader(file, sample_rate);
  std::vector<float> samples;
  for (bool more = true; more;) {
    more = reader.read(samples);
    if (limit && std::ssize(samples) > *limit) {
      samples.resize(*limit);
    }
  }
  for (const std::string& warning : reader.warnings()) {
    warn(warning);
  }
  return samples;
}

void compute_features(const Arguments& arguments) {
  if (std::filesystem::path(arguments.output).extension() != ".npy") {
    throw std::invalid_argument(
        fmt::format("the output's name must end in .npy, but is \"{}\"", arguments.output));
  }
  if (arguments.files.size() > 1) {
    throw std::invalid_argument("one file at a time, but there is also " + arguments.files[1]);
  }
  const AnalysisOptions& options = arguments.options;
  io::InputFile input(arguments.files.front());
  if (input.is(arguments.output)) {
    throw std::invalid_argument(
        fmt::format("the output \"{}\" is the input; choose another name", arguments.output));
  }
  const Analysis analysis(options, Device(arguments.device));
  io::OutputFile output(arguments.output);

  const std::vector<float> samples =
      read_samples(input, static_cast<int>(options.sr), arguments.pad_to);
  const Shape shape = analysis.output_shape(1, arguments.pad_to.value_or(std::ssize(samples)));
  std::vector<float> features(element_count(shape));
  if (features.empty()) {
    warn(input.name() + ": too short for one frame, so the result is empty");
  }
  analysis.run(view(samples), view(features, shape), {.pad_to = arguments.pad_to},
               {.threads = arguments.threads});

  io::write_npy(output, std::span(shape).last(2), features);
  output.commit();
}

}  // namespace

void add_features(Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      program.add_command("features", "Compute a model's input features from an audio file",
                          "Example:\n  hopsize features talk.mp3 --preset whisper-128 -o talk.npy",
                          [arguments] { compute_features(*arguments); });
  command.add_list("FILE", "An audio or video file, or - for standard input", arguments->files);
  command.add({"-o,--output", "OUT.npy", "Where to write", into(arguments->output), true});
  command.add({"--device", "D", "Default: cpu; see `hopsize devices`", into(arguments->device)});
  command.add({"--threads", "N", "The most CPU threads", into(arguments->threads, 0, kMaxThreads)});
  command.add(
      {"--pad-to", "N", "Extend or cut to N samples", into(arguments->pad_to, 1, kMaxPadTo)});
  add_preset_options(command, arguments->options);
}

}  // namespace hopsize::cli
