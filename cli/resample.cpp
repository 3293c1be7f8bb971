#include <array>
#include <memory>

#include "commands.hpp"
#include "io/npy.hpp"
#include "io/wav.hpp"
#include "options.hpp"
#include "plan/plans.hpp"
#include "signal.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

struct ResampleArguments {
  FileArguments files;
  SignalArguments signal = {.all_channels = true};
};

/// Both formats hold the channels in turns, so their header is all that needs the length.
template <class T>
void write_samples(Job& job, Signal& signal, bool writes_wav) {
  const auto header = [&] {
    const std::array shape = {signal.channels(), signal.position()};
    return writes_wav
               ? io::wav_header(static_cast<int>(signal.rate()), static_cast<int>(shape[0]),
                                shape[1], sizeof(T))
               : io::npy_header(io::kRealNpyType<T>, std::span(shape).last(shape[0] > 1 ? 2 : 1),
                                /*fortran_order=*/shape[0] > 1);
  };
  job.output->write(header());
  const std::int64_t step = (1 << 18) / signal.channels() + 1;
  std::vector<T> values;
  for (ConstView chunk = signal.next(step); chunk.shape[2] > 0; chunk = signal.next(step)) {
    const std::int64_t count = element_count(chunk.shape);
    if (chunk.type == DataType::float64) {
      values.assign(static_cast<const double*>(chunk.data),
                    static_cast<const double*>(chunk.data) + count);
    } else {
      values.assign(static_cast<const float*>(chunk.data),
                    static_cast<const float*>(chunk.data) + count);
    }
    job.output->write(std::as_bytes(std::span(values)));
  }
  const std::string whole = header();
  job.output->write_at(0, std::as_bytes(std::span(whole)));
}

void run_resample(const ResampleArguments& arguments) {
  const TaskList list = list_tasks(arguments.files, arguments.signal.wanted());
  const Device device(arguments.files.device);
  // What is wrong for every file is said once, before any is opened.
  ResampleOptions options = arguments.signal.resampling;
  options.orig_sr = arguments.signal.sr.value_or(std::max(options.target_sr, 1.0));
  detail::make_resampler(options, arguments.signal.sr ? "--orig-sr" : "--sr", "--sr");
  run_jobs(arguments.files, list, [&](Job& job) {
    if (!arguments.signal.sr && io::is_npy(job.input)) {
      throw job.input.error("a .npy signal does not state its sample rate; give it as --orig-sr");
    }
    if (arguments.signal.sr && !io::is_npy(job.input)) {
      job.warn(job.input.name() + ": --orig-sr is for .npy signals; audio states its own rate");
    }
    Signal signal(job, arguments.signal, device, options.target_sr);
    (signal.has_float64_results() ? write_samples<double>
                                  : write_samples<float>)(job, signal, list.format == "wav");
  });
}

}  // namespace

void add_resample(Command& program) {
  const auto arguments = std::make_shared<ResampleArguments>();
  SignalArguments& signal = arguments->signal;
  Command command =
      program.add_command("resample", "Change the sample rate",
                          "Examples:\n"
                          "  hopsize resample song.flac --sr 48000 -o song.wav\n"
                          "  hopsize resample corpus/ --sr 16000 --mono -o corpus16k/",
                          [arguments] { run_resample(*arguments); });
  add_file_options(command, arguments->files, {"wav", "npy"});
  command.heading("Signal");
  command.add({"--orig-sr", "HZ", "The rate of a .npy signal", into(signal.sr)});
  command.add_flag("--mono", "The mean of the channels",
                   [&signal] { signal.all_channels = false; });
  add_channel_option(command, signal, "all");
  add_flags(command, signal.resampling, "target_sr=--sr,--target-sr!");
  add_filter_options(command, signal.resampling);
}

}  // namespace hopsize::cli
