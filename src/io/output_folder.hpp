#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace hopsize::io {

/// Makes a folder of these files appear whole or not at all. A folder that is already there is
/// replaced with all that it holds, and a failure leaves it as it was.
void write_folder(const std::filesystem::path& path,
                  const std::map<std::string, std::string>& files);

}  // namespace hopsize::io
