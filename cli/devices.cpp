#include <fmt/core.h>

#include "commands.hpp"
#include "hopsize/device.hpp"

namespace hopsize::cli {
namespace {

void list_devices() {
  for (const DeviceInfo& device : devices()) {
    std::cout << fmt::format("{:<10} {}{}\n", device.name,
                             device.usable ? "" : "unavailable: ", device.description);
  }
}

}  // namespace

void add_devices(Command& program) {
  program.add_command("devices", "List the devices for --device, and why others cannot be used",
                      "Example:\n  hopsize devices", list_devices);
}

}  // namespace hopsize::cli
