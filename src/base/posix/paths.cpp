#include "base/paths.hpp"

namespace hopsize::detail {

namespace fs = std::filesystem;

bool is_link(const fs::path& path) {
  std::error_code absent;
  return fs::is_symlink(path, absent);
}

fs::path full_path(const fs::path& path) {
  fs::path full;
  for (const fs::path& part : fs::absolute(path)) {
    if (part == "..") {
      full = (is_link(full) ? fs::weakly_canonical(full) : full).parent_path();
    } else if (part != "." && !part.empty()) {
      full /= part;
    }
  }
  return full;
}

fs::path real_path(const fs::path& path) {
  std::error_code unreachable;
  return fs::weakly_canonical(fs::absolute(path), unreachable);
}

}  // namespace hopsize::detail
