#include <CLI/CLI.hpp>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

#include "commands.hpp"
#include "hopsize/device.hpp"
#include "io/output_file.hpp"

namespace hopsize::cli {
namespace {

enum class Status { success = 0, failure = 1, usage = 2, device = 3 };

Status fail(Status status, std::string_view cause) {
  std::cerr << "hopsize: " << cause << '\n';
  return status;
}

Status run(int argc, char** argv) {
  CLI::App app("Spectral analysis of audio files, on the CPU or a GPU.", "hopsize");
  app.set_version_flag("--version", "hopsize " HOPSIZE_VERSION);
  app.require_subcommand(0, 1);
  add_features(app);
  add_devices(app);
  add_presets(app);
  // Set last, or the commands would inherit it.
  app.footer(
      "Example:\n"
      "  hopsize features talk.mp3 --preset whisper-128 -o talk.npy\n\n"
      "`hopsize COMMAND --help` describes a command.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::success;
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
    return fail(Status::usage,
                std::string(error.what()) + "\nSee `hopsize " + command + "--help`.");
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return Status::usage;
  }
  return Status::success;
}

Status run_and_report(int argc, char** argv) {
  try {
    const Status status = run(argc, argv);
    return std::cout.flush() ? status : fail(Status::failure, "cannot write to standard output");
  } catch (const std::invalid_argument& error) {
    return fail(Status::usage, error.what());
  } catch (const DeviceError& error) {
    return fail(Status::device, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Status::failure, "out of memory");
  } catch (const std::exception& error) {
    return fail(Status::failure, error.what());
  }
}

}  // namespace
}  // namespace hopsize::cli

int main(int argc, char** argv) {
  hopsize::io::clean_up_outputs_on_signals();
  return static_cast<int>(hopsize::cli::run_and_report(argc, argv));
}
