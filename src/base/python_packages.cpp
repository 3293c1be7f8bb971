#include "base/python_packages.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/library.hpp"
#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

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
    if (text_of(entry->path().filename()).starts_with(prefix)) {
      found.push_back(entry->path());
    }
  }
  std::ranges::sort(found);
  return found;
}

Paths python_prefixes() {
  // The wheel's own command may be run from an environment that is not active.
  Paths prefixes = {program_file().parent_path().parent_path()};
  std::erase_if(prefixes, [](const fs::path& prefix) { return !prefix.is_absolute(); });
  for (const fs::path& folder : folders_in("PATH")) {
    if (std::error_code ignored;
        fs::exists(folder / for_system("python3", "python3", "python.exe"), ignored)) {
      const fs::path prefix = (folder / "..").lexically_normal();
      // The pip of a system's own Python installs under `local`, and pyenv's under `versions`.
      prefixes.insert(prefixes.end(),
                      {prefix, kSystem == System::windows ? folder : prefix / "local"});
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
    fs::path folder;
    for (const fs::path& part : library) {
      folder /= part;
      if (part == "site-packages" || part == "dist-packages") {
        add_once(folders, folder);
      }
    }
  }
  return folders;
}

Paths packages_of_pip() {
  Paths folders = folders_in("PYTHONPATH");
  for (const fs::path& prefix : python_prefixes()) {
    if constexpr (kSystem == System::windows) {
      add_once(folders, prefix / "Lib" / "site-packages");
    }
    for (const char* libraries : {"lib", "lib64"}) {
      for (const fs::path& python : entries(prefix / libraries, "python3")) {
        add_once(folders, python / "site-packages");
        add_once(folders, python / "dist-packages");
      }
    }
  }
  for (const fs::path& roaming : folders_in("APPDATA")) {
    for (const fs::path& python : entries(roaming / "Python", "Python3")) {
      add_once(folders, python / "site-packages");
    }
  }
  return folders;
}

}  // namespace hopsize::detail
