#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

#include "base/process.hpp"
#include "base/temporary.hpp"
#include "commands.hpp"
#include "hopsize/device.hpp"

namespace hopsize::cli {
namespace {

enum class Status { success = 0, failure = 1, usage = 2, device = 3 };

Status fail(Status status, std::string_view cause) {
  std::cerr << "hopsize: " << cause << '\n';
  return status;
}

void add_commands(Command& program) {
  add_analyses(program);
  add_music(program);
  add_welch(program);
  add_coherence(program);
  add_resample(program);
  add_invert(program);
  add_export(program);
  add_tune(program);
  add_listings(program);
}

Status run_and_report(int argc, char** argv) {
  try {
    run_program("Spectral analysis of audio files, on the CPU or a GPU.",
                "Examples:\n"
                "  hopsize spectrogram song.flac -o song.png\n"
                "  hopsize features talk.mp3 --preset whisper-128 -o talk.npy\n\n"
                "`hopsize COMMAND --help` describes a command.",
                add_commands, detail::start_program(argc, argv));
    return std::cout.flush() ? Status::success
                             : fail(Status::failure, "cannot write to standard output");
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
  hopsize::detail::remove_temporaries_on_signals();
  return static_cast<int>(hopsize::cli::run_and_report(argc, argv));
}
