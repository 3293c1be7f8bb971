#pragma once

#include <iostream>
#include <string_view>

#include "command.hpp"

namespace hopsize::cli {

// Each adds commands, with their options and their actions.
void add_analyses(Command& program);
void add_welch(Command& program);
void add_invert(Command& program);
void add_export(Command& program);
void add_tune(Command& program);
void add_devices(Command& program);
void add_presets(Command& program);

inline void warn(std::string_view text) { std::cerr << "hopsize: warning: " << text << '\n'; }

}  // namespace hopsize::cli
