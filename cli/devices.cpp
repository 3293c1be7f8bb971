#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "hopsize/device.hpp"

namespace hopsize::cli {

void add_devices(CLI::App& app) {
  app.add_subcommand("devices",
                     "List the devices that --device accepts, and why others cannot be used")
      ->footer("Example:\n  hopsize devices")
      ->callback([] {
        for (const DeviceInfo& device : devices()) {
          std::cout << fmt::format("{:<10} {}{}\n", device.name,
                                   device.usable ? "" : "unavailable: ", device.description);
        }
      });
}

}  // namespace hopsize::cli
