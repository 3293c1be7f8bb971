#pragma once

#include <iostream>
#include <string_view>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace hopsize::cli {

// Each adds one command, with its options and its action. An action fails by throwing:
// std::invalid_argument for a bad option, DeviceError for a device, anything else for a file.
void add_features(CLI::App& app);
void add_devices(CLI::App& app);
void add_presets(CLI::App& app);

inline void warn(std::string_view text) { std::cerr << "hopsize: warning: " << text << '\n'; }

}  // namespace hopsize::cli
