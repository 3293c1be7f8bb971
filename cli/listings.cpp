// The commands that only print a list.

#include <fmt/core.h>

#include <iostream>

#include "commands.hpp"
#include "hopsize/analysis.hpp"
#include "hopsize/device.hpp"
#include "plan/plans.hpp"

namespace hopsize::cli {
namespace {

void list_devices() {
  for (const DeviceInfo& device : devices()) {
    std::cout << fmt::format("{:<10} {}{}\n", device.name,
                             device.usable ? "" : "unavailable: ", device.description);
  }
}

void list_presets() {
  constexpr const char* kRow = "{:<17} {:>6} {:>6} {:>4}  {}\n";
  std::cout << fmt::format(kRow, "preset", "rate", "n_fft", "hop", "result");
  for (const std::string& name : presets()) {
    const AnalysisOptions options = preset(name);
    const detail::Plan plan = detail::make_plan(options);
    const int mels = plan.output().count;
    const std::string frames =
        options.fixed_frames ? std::to_string(*options.fixed_frames) : "frames";
    std::cout << fmt::format(kRow, name, options.sr, options.framing.n_fft, plan.hop(),
                             options.layout == Layout::frames_last
                                 ? fmt::format("[{}, {}]", mels, frames)
                                 : fmt::format("[{}, {}]", frames, mels));
  }
}

}  // namespace

void add_listings(Command& program) {
  program.add_command("devices", "List the devices for --device, and why others cannot be used",
                      "Example:\n  hopsize devices", list_devices);
  program.add_command("presets", "List the model front ends for --preset",
                      "Example:\n  hopsize presets", list_presets);
}

}  // namespace hopsize::cli
