#pragma once

#include <map>
#include <set>
#include <string>

#include "export/program.hpp"

namespace hopsize::exporting {

inline constexpr const char* kManifestName = "manifest.json";

/// The manifest, the kernels and the tables: each file's bytes under its name. docs/export.md
/// describes them, and what it describes may change only with the manifest's version.
std::map<std::string, std::string> make_files(const Program& program);

/// The files of the export that has this manifest; none if the text is no manifest.
std::set<std::string> listed_files(const std::string& manifest);

}  // namespace hopsize::exporting
