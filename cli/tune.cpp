#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/paths.hpp"
#include "commands.hpp"
#include "gpu/tuning/saved_shapes.hpp"
#include "gpu/tuning/search.hpp"
#include "io/output_file.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

struct TuneArguments {
  std::vector<std::string> workloads;
  std::string device;
  std::int64_t clips = 256;
  std::int64_t samples = 480000;
  bool only_measure = false;
  bool lists_trials = false;
};

void save(const gpu::SavedShape& winner) {
  const std::filesystem::path file = detail::full_path(gpu::shapes_file());
  std::vector<gpu::SavedShape> shapes = gpu::read_shapes(file);
  gpu::add_shape(shapes, winner);
  std::filesystem::create_directories(file.parent_path());
  io::OutputFile output(file);
  output.write(gpu::shapes_text(shapes));
  output.commit();
}

void report(const std::string& workload, const gpu::SearchResult& result,
            const std::string& hardware, bool lists_trials) {
  // A gain within the noise of the timing is not worth different bits.
  const double before = result.before.nanoseconds_per_frame;
  if (result.trials.empty() || result.trials.front().nanoseconds_per_frame > 0.98 * before) {
    fmt::print("{}: {:.4g} ns per frame; found nothing faster\n", workload, before);
  } else {
    const gpu::Trial& best = result.trials.front();
    save({hardware, best.tuned});
    fmt::print("{}: from {:.4g} to {:.4g} ns per frame; saved {}\n", workload, before,
               best.nanoseconds_per_frame, gpu::to_text(best.tuned));
  }
  if (lists_trials) {
    for (const gpu::Trial& trial : result.trials) {
      fmt::print("  {:10.4f}  {}\n", trial.nanoseconds_per_frame, gpu::to_text(trial.tuned));
    }
  }
}

void tune(const TuneArguments& arguments) {
  std::vector<gpu::Workload> workloads;
  workloads.reserve(arguments.workloads.size());
  for (const std::string& text : arguments.workloads) {
    workloads.push_back(gpu::parse_workload(text, arguments.samples));
    detail::require(workloads.back().frames > 0 && workloads.back().output_words > 0,
                    "the workload \"", text, "\" needs clips longer than --samples ",
                    arguments.samples);
  }
  detail::require(arguments.device != "cpu",
                  "--device \"cpu\" must be a GPU: the CPU needs no tuning");
  detail::require(arguments.only_measure || !gpu::shapes_file().empty(),
                  "there is no home folder to save in: set HOPSIZE_SHAPES_FILE");
  const std::string name = Device(arguments.device).name();
  const std::string backend = name.substr(0, name.find(':'));
  const int index = std::stoi(name.substr(backend.size() + 1));
  const std::shared_ptr<gpu::Driver> driver = gpu::open_driver(backend, index);

  for (std::size_t turn = 0; turn < workloads.size(); ++turn) {
    const std::string& text = arguments.workloads[turn];
    const gpu::WorkloadTimer timer(driver, workloads[turn], arguments.clips);
    const gpu::ShapeChooser present = gpu::saved_shape_chooser(backend, index, driver->limits());
    if (arguments.only_measure) {
      fmt::print("{}: {:.4g} ns per frame\n", text,
                 timer.nanoseconds_per_frame(timer.prepare(present)));
    } else {
      report(text, gpu::search_shapes(timer, present), gpu::describe_hardware(backend, index),
             arguments.lists_trials);
    }
    std::fflush(stdout);
  }
}

}  // namespace

void add_tune(Command& program) {
  const auto arguments = std::make_shared<TuneArguments>();
  Command command = program.add_command(
      "tune", "Search the fastest kernel shapes for a GPU, and save them for later calls",
      "Example:\n  hopsize tune --device cuda whisper-128 mel/2048/512 istft/1024/256",
      [arguments] { tune(*arguments); });
  command.add_list("WORKLOAD",
                   "A preset, or KIND/N_FFT/HOP, where KIND is stft, magnitude, mel, bands,\n"
                   "welch, istft or polar",
                   arguments->workloads);
  command.add({"--device", "D", "A GPU; see `hopsize devices`", into(arguments->device), true});
  command.add(
      {"--clips", "N", "The batch to time; default: 256", into(arguments->clips, 1, 65536)});
  command.add({"--samples", "N", "A clip's length; default: 480000",
               into(arguments->samples, 1, 16'000'000)});
  command.add_flag("--measure", "Only time the present shapes",
                   [arguments] { arguments->only_measure = true; });
  command.add_flag("--trials", "List every shape that was timed",
                   [arguments] { arguments->lists_trials = true; });
}

}  // namespace hopsize::cli
