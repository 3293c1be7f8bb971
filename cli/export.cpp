#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "commands.hpp"
#include "export/files.hpp"
#include "export/operations.hpp"
#include "io/output_file.hpp"
#include "options.hpp"
#include "plan/option_limits.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

using detail::InputForm;
using exporting::Program;

/// The options of all operations; each command declares those that it uses.
struct Arguments {
  std::string name;
  std::string output;
  exporting::Target target;

  AnalysisOptions analysis;
  std::optional<std::int64_t> pad_to;
  bool takes_lengths = false;
  bool in_decibels = false;
  /// Either stands in for `analysis`.
  std::optional<detail::MfccOptions> mfcc;
  std::optional<BandOptions> bands;
  int size = 0;
  ResampleOptions resample;
  SynthesisOptions synthesis;
  InputForm form = InputForm::interleaved;
  std::optional<Layout> layout;
  exporting::WelchExport welch;
  Col2ImOptions col2im;
  int channels = 0;
  DecibelOptions decibels;
};

/// Only an earlier export may be replaced, and only if nothing was added to it.
void require_replaceable(const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) {
    return;
  }
  std::ostringstream manifest;
  if (std::filesystem::is_regular_file(folder / exporting::kManifestName)) {
    manifest << std::ifstream(folder / exporting::kManifestName).rdbuf();
  }
  const std::set<std::string> ours = exporting::listed_files(manifest.str());
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!ours.contains(name) || !entry.is_regular_file()) {
      throw FileError(
          folder,
          fmt::format("holds \"{}\", which is no part of an export; name a new folder", name));
    }
  }
}

Reader into_name(std::string& name) {
  return [&name](const std::string& text) {
    constexpr std::size_t kLongest = 64;
    detail::require(
        !text.empty() && text.size() <= kLongest && text[0] >= 'a' &&
            text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos,
        "must be at most 64 small letters, digits and underscores, with a letter first");
    name = text;
  };
}

Reader into_type(DataType& type, bool takes_samples) {
  return [&type, takes_samples](const std::string& text) {
    constexpr auto kTypes = detail::name_list("float32", "float16", "bfloat16", "int16");
    parse_choice(text, std::span(kTypes).first(takes_samples ? 4 : 3));
    parse(text, type);
  };
}

/// Which types the caller may choose for an operation's input and output.
enum class Types { fixed, floats_in, samples_in, floats_in_and_out, samples_in_floats_out };

struct Operation {
  Command command;
  Arguments& arguments;
};

Operation add_operation(Command& parent, const std::string& operation, const std::string& summary,
                        const std::string& example, Types types,
                        const std::function<void(Program&, Arguments&)>& build) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->name = operation;
  Command command = parent.add_command(
      operation, summary,
      fmt::format("Example:\n  hopsize export {} {} -o kernels", operation, example), [=] {
        Program program(operation, arguments->name, arguments->target);
        build(program, *arguments);
        const auto files = exporting::make_files(program);
        require_replaceable(detail::path_of(arguments->output));
        io::write_folder(detail::path_of(arguments->output), files);
        for (const std::string& warning : program.warnings) {
          std::cerr << "hopsize: warning: " << warning << '\n';
        }
      });
  exporting::Target& target = arguments->target;
  command.heading("Kernels");
  command.add({"-o,--output", "FOLDER", "A new folder, or an earlier export to replace",
               [&output = arguments->output](const std::string& text) {
                 detail::require(!text.empty(), "must name a folder");
                 output = text;
               },
               true});
  command.add({"--language", "L",
               "cuda, opencl, glsl, spirv, wgsl or metal;\n"
               "Metal has not been compiled or run on Apple hardware",
               into_choice<exporting::Language>(target.language, exporting::kLanguageNames), true});
  command.add({"--name", "NAME", "Goes into the entry points' names; default: the operation",
               into_name(arguments->name)});
  command.add({"--max-shared-bytes", "N",
               "A group's shared memory; default: 49152 for CUDA,\n32768 for OpenCL, else 16384",
               into(target.max_shared_bytes, 16 << 10, 256 << 10)});
  const bool takes_samples = types == Types::samples_in || types == Types::samples_in_floats_out;
  if (types != Types::fixed) {
    command.add({"--input-type", "T",
                 takes_samples ? "float32 (default), float16, bfloat16 or int16"
                               : "float32 (default), float16 or bfloat16",
                 into_type(target.input_type, takes_samples)});
  }
  if (types == Types::floats_in_and_out || types == Types::samples_in_floats_out) {
    command.add({"--output-type", "T", "float32 (default), float16 or bfloat16",
                 into_type(target.output_type, false)});
  }
  return {command, *arguments};
}

void add_layout(Operation& operation, const std::string& help) {
  operation.command.add(
      {"--layout", "L", "frames_first or frames_last: " + help, into(operation.arguments.layout)});
}

void add_lengths_flag(Command& command, Arguments& arguments) {
  command.add_flag("--lengths", "Take each clip's own length, in an input of that name",
                   [&arguments] { arguments.takes_lengths = true; });
}

void build_analysis(Program& program, Arguments& arguments) {
  AnalysisOptions options = arguments.mfcc    ? detail::mfcc(*arguments.mfcc)
                            : arguments.bands ? band_levels(*arguments.bands)
                                              : arguments.analysis;
  options.layout = arguments.layout.value_or(options.layout);
  if (arguments.in_decibels) {
    options.log = detail::decibels(options.power, arguments.decibels.top_db);
  }
  exporting::add_analysis(program, options, arguments.pad_to, arguments.takes_lengths);
}

Operation add_analysis(Command& parent, const std::string& name, const std::string& summary,
                       const std::string& example, Types types = Types::samples_in_floats_out) {
  Operation operation = add_operation(parent, name, summary, example, types, build_analysis);
  add_layout(operation, "the order of the result's axes");
  add_lengths_flag(operation.command, operation.arguments);
  return operation;
}

void add_decibel_step(Operation& operation) {
  Arguments& arguments = operation.arguments;
  operation.command.heading("Decibels");
  operation.command.add_flag("--db", "Give decibels, as librosa's power_to_db does",
                             [&arguments] { arguments.in_decibels = true; });
  operation.command.add({"--top-db", "DB", "The range kept below the peak, or none; default: 80",
                         [&arguments](const std::string& text) {
                           detail::require(arguments.in_decibels, "needs --db");
                           parse(text, arguments.decibels.top_db);
                         }});
}

void add_frames(Command& parent) {
  Operation frame = add_analysis(parent, "frame", "Windowed frames",
                                 "--frame-length 400 --hop-length 160 --language glsl");
  frame.arguments.analysis = {
      .framing = {.window = {.shape = WindowShape::boxcar}, .padding = Padding::none},
      .spectrum = Spectrum::none};
  Framing& framing = frame.arguments.analysis.framing;
  Command& command = frame.command;
  add_flags(command, frame.arguments.analysis,
            "n_fft=--frame-length! hop_length! window pad_mode preemphasis");
  command.add_flag("--center", "Pad half a frame on each side",
                   [&framing] { framing.padding = Padding::center; });
}

void add_analysis_exports(Command& parent) {
  Operation features = add_operation(parent, "features", "A model's input features",
                                     "--preset whisper-128 --pad-to 480000 --language cuda",
                                     Types::samples_in_floats_out, build_analysis);
  features.command.add({"--pad-to", "N", "Extend each clip with zeros, or cut it, to N samples",
                        into(features.arguments.pad_to, 1, detail::kMaxElements)});
  add_lengths_flag(features.command, features.arguments);
  add_preset_options(features.command, features.arguments.analysis);

  add_frames(parent);

  Operation stft = add_analysis(parent, "stft", "Complex spectra", "--n-fft 1024 --language spirv",
                                Types::samples_in);
  add_stft_options(stft.command, stft.arguments.analysis);

  Operation spectrogram =
      add_analysis(parent, "spectrogram", "Power or magnitude spectra", "--db --language wgsl");
  add_spectrogram_options(spectrogram.command, spectrogram.arguments.analysis);
  add_decibel_step(spectrogram);

  Operation mel =
      add_analysis(parent, "mel", "A mel spectrogram", "--sr 16000 --n-mels 80 --language wgsl");
  add_mel_options(mel.command, mel.arguments.analysis);
  add_flags(mel.command, mel.arguments.analysis, "sr");
  add_decibel_step(mel);

  Operation mfcc =
      add_analysis(parent, "mfcc", "Mel cepstra", "--sr 16000 --n-mfcc 13 --language opencl");
  add_mfcc_options(mfcc.command, mfcc.arguments.mfcc.emplace());
  add_flags(mfcc.command, mfcc.arguments.mfcc.value(), "sr");

  Operation bands = add_analysis(parent, "bands", "Band levels", "--sr 44100 --language opencl");
  add_band_options(bands.command, bands.arguments.bands.emplace());
  add_flags(bands.command, bands.arguments.bands.value(), "sr");

  Operation describe =
      add_operation(parent, "describe", "Each frame's descriptors",
                    "--sr 44100 --spectral-centroid --language wgsl", Types::samples_in_floats_out,
                    [](Program& program, Arguments& own) {
                      exporting::add_analysis(program, with_some_descriptors(own.analysis), {},
                                              own.takes_lengths);
                    });
  add_lengths_flag(describe.command, describe.arguments);
  add_describe_options(describe.command, describe.arguments.analysis);
  add_flags(describe.command, describe.arguments.analysis, "sr");

  Operation chroma = add_analysis(parent, "chroma", "Pitch classes", "--sr 44100 --language wgsl");
  chroma.arguments.analysis = {
      .spectrum = Spectrum::power, .layout = Layout::frames_last, .chroma = Chroma{}};
  add_stft_options(chroma.command, chroma.arguments.analysis);
  add_flags(chroma.command, chroma.arguments.analysis,
            "sr tuning n_chroma chroma_norm=--norm base_c ctroct octwidth");

  Operation cqt = add_analysis(parent, "cqt", "Complex constant-Q bins",
                               "--sr 44100 --language cuda", Types::samples_in);
  cqt.arguments.analysis = {.framing = {.hop_length = 512}, .constant_q = ConstantQ{}};
  add_flags(cqt.command, cqt.arguments.analysis,
            "sr hop_length window pad_mode tuning n_bins bins_per_octave cqt_fmin=--fmin "
            "filter_scale filter_norm=--norm sparsity cqt_scale=--scale");
}

void add_transform(Command& parent, const std::string& name, const std::string& summary,
                   Types types, void (*add)(Program&, int)) {
  auto [command, arguments] =
      add_operation(parent, name, summary, "--n 1024 --language glsl", types,
                    [add](Program& program, Arguments& given) { add(program, given.size); });
  command.heading("Transform");
  command.add(
      {"-n,--n", "N", "The real samples in a row, 2 to 1048576", into(arguments.size), true});
}

Operation add_inverse(Command& parent, const std::string& name, const std::string& summary,
                      const std::string& example, Types types) {
  Operation operation =
      add_operation(parent, name, summary, example, types, [](Program& program, Arguments& given) {
        exporting::add_synthesis(program, given.synthesis, given.form,
                                 given.layout.value_or(Layout::frames_first));
      });
  add_layout(operation, "the order of the spectra's axes");
  add_flags(operation.command, operation.arguments.synthesis, "n_fft");
  add_synthesis_options(operation.command, operation.arguments.synthesis);
  return operation;
}

void add_inverses(Command& parent) {
  add_inverse(parent, "istft", "Samples from complex spectra", "--n-fft 1024 --language cuda",
              Types::fixed);
  Operation polar =
      add_inverse(parent, "istft-polar", "Samples from magnitudes and phases",
                  "--n-fft 1280 --hop-length 320 --padding same --log-magnitude --language metal",
                  Types::floats_in);
  InputForm& form = polar.arguments.form;
  form = InputForm::polar;
  polar.command.heading("Spectra");
  polar.command.add_flag("--log-magnitude", "The magnitudes are natural logarithms",
                         [&form] { form = InputForm::log_polar; });
}

void add_welch_export(Command& parent) {
  Operation operation = add_operation(
      parent, "welch", "Welch's power spectral density, or its peaks",
      "--fs 48000 --nperseg 4096 --peaks 5 --language opencl", Types::samples_in,
      [](Program& program, Arguments& given) { exporting::add_welch(program, given.welch); });
  exporting::WelchExport& welch = operation.arguments.welch;
  add_welch_options(operation.command, welch.options);
  add_flags(operation.command, welch.options, "fs=--fs,--sr");
  operation.command.add(
      {"--spectra", "F", "Take spectra in place of samples: interleaved or split",
       into_choice<InputForm>(welch.spectra, detail::name_list("interleaved", "split"))});
  add_peak_options(operation.command, welch.peak_options, welch.peaks);
}

Reader into_padding(Col2ImOptions& options) {
  return [&options](const std::string& text) {
    const std::size_t comma = text.find(',');
    parse(text.substr(0, comma), options.padding_left);
    parse(comma == std::string::npos ? text : text.substr(comma + 1), options.padding_right);
  };
}

void add_col2im(Command& parent) {
  auto [command, arguments] =
      add_operation(parent, "col2im", "The overlap-add half of a transposed convolution",
                    "--kernel-size 16 --stride 8 --channels 32 --language cuda",
                    Types::floats_in_and_out, [](Program& program, Arguments& given) {
                      exporting::add_col2im(program, given.col2im, given.channels);
                    });
  Col2ImOptions& options = arguments.col2im;
  add_flags(command, options, "kernel_size! stride! output_padding dilation");
  command.add({"--channels", "N", "The result's channels", into(arguments.channels), true});
  command.add({"--padding", "N", "Samples cut from each end, or LEFT,RIGHT; default: 0",
               into_padding(options)});
}

void add_resample_export(Command& parent) {
  auto [command, arguments] =
      add_operation(parent, "resample", "Samples at another rate",
                    "--orig-sr 48000 --target-sr 16000 --language wgsl", Types::samples_in,
                    [](Program& program, Arguments& given) {
                      exporting::add_resample(program, given.resample, given.takes_lengths);
                    });
  add_lengths_flag(command, arguments);
  add_flags(command, arguments.resample, "orig_sr! target_sr!");
  add_filter_options(command, arguments.resample);
}

void add_decibels(Command& parent) {
  auto [command, arguments] = add_operation(
      parent, "decibels", "Decibels of powers or amplitudes", "--ref max --language wgsl",
      Types::floats_in,
      [](Program& program, Arguments& given) { exporting::add_decibels(program, given.decibels); });
  DecibelOptions& options = arguments.decibels;
  command.heading("Decibels");
  command.add_flag("--amplitude", "As amplitude_to_db, in place of power_to_db",
                   [&options] { options = {.multiplier = 20, .amin = 1e-5, .absolute = true}; });
  command.add({"--ref", "X", "What reads 0 dB, or max for each clip's peak; default: 1",
               [&options](const std::string& text) {
                 options.ref = text == "max" ? std::nullopt : std::optional(parse_number(text));
               }});
  command.add({"--amin", "X", "The least value; default: 1e-10, or 1e-5 for amplitudes",
               into(options.amin)});
  add_flags(command, options, "top_db");
}

}  // namespace

void add_export(Command& program) {
  Command parent = program.add_command(
      "export", "Write an operation's GPU kernels for another engine",
      "The folder gets the kernels, their tables, and manifest.json, which says how to run "
      "them.\n\n"
      "Example:\n  hopsize export features --preset whisper-128 --language glsl -o whisper");
  add_analysis_exports(parent);
  add_transform(parent, "rfft", "The FFT of real rows", Types::samples_in, exporting::add_rfft);
  add_transform(parent, "irfft", "Its inverse", Types::fixed, exporting::add_irfft);
  add_inverses(parent);
  add_resample_export(parent);
  add_col2im(parent);
  add_welch_export(parent);
  add_decibels(parent);
}

}  // namespace hopsize::cli
