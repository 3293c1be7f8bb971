#pragma once

#include <filesystem>
#include <string>

#include "files/tasks.hpp"

namespace hopsize::cli {

std::string lower_case(std::string text);
/// In lower case, without the dot.
std::string extension_of(const std::filesystem::path& path);

/// Adds a task, as yet without an output, for each wanted file in the tree of `folder`.
void search(const std::filesystem::path& folder, Wanted wanted, const std::filesystem::path& output,
            TaskList& list);

}  // namespace hopsize::cli
