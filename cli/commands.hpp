#pragma once

#include <iostream>
#include <string_view>

#include "command.hpp"

namespace hopsize::cli {

// Each adds one command, with its options and its action.
void add_features(Command& program);
void add_export(Command& program);
void add_tune(Command& program);
void add_devices(Command& program);
void add_presets(Command& program);

inline void warn(std::string_view text) { std::cerr << "hopsize: warning: " << text << '\n'; }

}  // namespace hopsize::cli
