#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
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

namespace hopsize::cli {
namespace {

constexpr std::int64_t kMaxThreads = 4096;
constexpr std::int64_t kMaxPadTo = 4'000'000'000;

struct Arguments {
  std::string file;
  std::string preset;
  std::string output;
  std::string device = "cpu";
  int threads = 0;
  std::optional<std::int64_t> pad_to;
};

/// Decimal only: CLI11 would read a leading zero as octal.
CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::int64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || value < least || value > most) {
      return fmt::format("must be a whole number from {} to {}, not \"{}\"", least, most, text);
    }
    text = std::to_string(value);
    return "";
  };
  return {check, ""};
}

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
  const AnalysisOptions options = preset(arguments.preset);
  io::InputFile input(arguments.file);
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

void add_features(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("features", "Compute a model's input features from an audio file");
  command.add_option("FILE", arguments->file, "An audio or video file, or - for standard input")
      ->type_name("")
      ->required();
  command.add_option("--preset", arguments->preset, "The model's front end; see `hopsize presets`")
      ->type_name("P")
      ->required();
  command.add_option("-o,--output", arguments->output, "Where to write the float32 array")
      ->type_name("OUT.npy")
      ->required();
  command.add_option("--device", arguments->device, "Default: cpu; see `hopsize devices`")
      ->type_name("D");
  command
      .add_option("--threads", arguments->threads,
                  "The most CPU threads; default: one for each core")
      ->type_name("N")
      ->transform(whole_number(0, kMaxThreads));
  command
      .add_option("--pad-to", arguments->pad_to,
                  "Extend with zeros, or cut, to N samples at the preset's rate")
      ->type_name("N")
      ->transform(whole_number(1, kMaxPadTo));
  command.footer(
      "The sound is mixed down to one channel and resampled to the preset's rate.\n\n"
      "Examples:\n"
      "  hopsize features talk.mp3 --preset whisper-128 -o talk.npy\n"
      "  hopsize features clip.wav --preset whisper-80 --pad-to 480000 --device cuda -o clip.npy\n"
      "  sox talk.flac -t wav - trim 60 30 | hopsize features - --preset nemo-128 -o part.npy");
  command.callback([arguments] { compute_features(*arguments); });
}

}  // namespace hopsize::cli
