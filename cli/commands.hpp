#pragma once

#include "command.hpp"

namespace hopsize::cli {

// Each adds commands, with their options and their actions.
void add_analyses(Command& program);
void add_music(Command& program);
void add_welch(Command& program);
void add_coherence(Command& program);
void add_resample(Command& program);
void add_invert(Command& program);
void add_export(Command& program);
void add_tune(Command& program);
void add_listings(Command& program);

}  // namespace hopsize::cli
