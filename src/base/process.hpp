#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hopsize::detail {

/// Goes up in a forked child, from the first call on. Cheaper than asking for the process's id.
int fork_count();

bool standard_error_is_terminal();

/// Makes Ctrl-C and its kin call `clean_up`, on a thread of its own, before they end the process. A
/// closed pipe or a limit on file sizes becomes a failed write. Call it while there is one thread.
void clean_up_on_signals(void (*clean_up)());

/// Gives main's arguments after the program's name, as text_of would, and sets up its output.
std::vector<std::string> start_program(int count, char** arguments);

/// The value of an environment variable.
std::optional<std::filesystem::path> path_in(const char* variable);

/// The list in an environment variable. Only absolute ones, so that nothing depends on where the
/// program happens to run.
std::vector<std::filesystem::path> folders_in(const char* variable);

enum class UserFolder { cache, config };

/// The value of `variable` if it is set, else `name` in that folder. Empty without a home.
std::filesystem::path user_path(const char* variable, UserFolder folder, const char* name);

}  // namespace hopsize::detail
