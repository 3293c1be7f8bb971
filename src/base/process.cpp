#include "base/process.hpp"

#include <atomic>
#include <sstream>

#include "base/paths.hpp"
#include "base/system.hpp"
#include "base/threads.hpp"

namespace hopsize::detail {

namespace fs = std::filesystem;

int fork_count() {
  static std::atomic<int> forks = 0;
  [[maybe_unused]] static const bool kCounting = (call_after_fork([] { ++forks; }), true);
  return forks.load(std::memory_order_relaxed);
}

std::vector<fs::path> folders_in(const char* variable) {
  std::istringstream list(text_of(path_in(variable).value_or("")));
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, for_system(':', ':', ';'));) {
    if (path_of(folder).is_absolute()) {
      folders.push_back(path_of(folder));
    }
  }
  return folders;
}

fs::path user_path(const char* variable, UserFolder folder, const char* name) {
  if (std::optional<fs::path> chosen = path_in(variable)) {
    return *chosen;
  }
  const bool is_cache = folder == UserFolder::cache;
  const char* of_windows = is_cache ? "LOCALAPPDATA" : "APPDATA";
  const char* of_others = is_cache ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME";
  const fs::path base = path_in(kSystem == System::windows ? of_windows : of_others).value_or("");
  if (base.is_absolute()) {
    return base / name;
  }
  const fs::path home = path_in("HOME").value_or("");
  return home.is_absolute() ? home / (is_cache ? ".cache" : ".config") / name : fs::path();
}

}  // namespace hopsize::detail
