#pragma once

// Where pip puts NVRTC and wgpu-native.

#include <filesystem>
#include <vector>

namespace hopsize::detail {

/// The site-packages folders from which this process has loaded a library.
std::vector<std::filesystem::path> packages_in_use();

/// The folders that `pip install` can write to from this process's environment: those of each
/// Python on PATH, then the user's own. No program is run to ask.
std::vector<std::filesystem::path> packages_of_pip();

}  // namespace hopsize::detail
