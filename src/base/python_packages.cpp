#include "base/python_packages.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/library.hpp"
#include "base/process.hpp"

namespace hopsize::detail {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void add_once(Paths& folders, const fs::path& folder) {
  if (std::ranges::find(folders, folder) == folders.end()) {
    folders.push_back(folder);
  }
}

Paths entries(const fs::path& folder, std::string_view prefix) {
  Paths found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) {
      found.push_back(entry->path());
    }
  }
  std::ranges::sort(found);
  return found;
}

Paths python_prefixes() {
  Paths prefixes;
  for (const fs::path& folder : folders_in("PATH")) {
    if (std::error_code ignored; fs::exists(folder / "python3", ignored)) {
      const fs::path prefix = (folder / "..").lexically_normal();
      // The pip of a system's own Python installs under `local`, and pyenv's under `versions`.
      prefixes.insert(prefixes.end(), {prefix, prefix / "local"});
      std::ranges::copy(entries(prefix / "versions", ""), std::back_inserter(prefixes));
    }
  }
  std::ranges::copy(folders_in("PYTHONUSERBASE"), std::back_inserter(prefixes));
  for (const fs::path& home : folders_in("HOME")) {
    prefixes.push_back(home / ".local");
  }
  return prefixes;
}

}  // namespace

Paths packages_in_use() {
  Paths folders;
  for (const fs::path& library : loaded_libraries()) {
    for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
      if (const auto start = library.native().find(name); start != std::string::npos) {
        add_once(folders, library.native().substr(0, start + name.size()));
      }
    }
  }
  return folders;
}

Paths packages_of_pip() {
  Paths folders = folders_in("PYTHONPATH");
  for (const fs::path& prefix : python_prefixes()) {
    for (const char* libraries : {"lib", "lib64"}) {
      for (const fs::path& python : entries(prefix / libraries, "python3")) {
        add_once(folders, python / "site-packages");
        add_once(folders, python / "dist-packages");
      }
    }
  }
  return folders;
}

}  // namespace hopsize::detail
