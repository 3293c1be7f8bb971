#include "io/output_folder.hpp"

#include <fmt/core.h>

#include <random>
#include <span>

#include "io/file_error.hpp"
#include "io/output_file.hpp"

namespace hopsize::io {
namespace {

namespace fs = std::filesystem;

/// A hidden neighbour of the target, removed with whatever is left in it.
class Temporary {
 public:
  explicit Temporary(const fs::path& target) {
    std::random_device random;
    path_ = target.parent_path() / fmt::format(".hopsize-{:08x}{:08x}.tmp", random(), random());
  }
  ~Temporary() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void replace(const fs::path& target, const fs::path& fresh) {
  const Temporary old(target);
  fs::permissions(fresh, fs::status(target).permissions());
  fs::rename(target, old.path());
  try {
    fs::rename(fresh, target);
  } catch (const fs::filesystem_error&) {
    fs::rename(old.path(), target);
    throw;
  }
}

}  // namespace

void write_folder(const fs::path& path, const std::map<std::string, std::string>& files) try {
  // A link stays a link, and the folder that it names is replaced.
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  target = target.has_filename() ? target : target.parent_path();
  const bool exists = fs::exists(target);
  if (exists && !fs::is_directory(target)) {
    throw FileError(path, "exists and is not a folder");
  }
  if (exists && fs::equivalent(target, ".")) {
    throw FileError(path, "is the current folder, which cannot be replaced; name a new one");
  }
  if (!fs::is_directory(target.parent_path())) {
    throw FileError(path, "the folder that should hold it does not exist");
  }

  const auto uninterrupted = hold_off_signals();
  const Temporary fresh(target);
  fs::create_directory(fresh.path());
  for (const auto& [name, bytes] : files) {
    OutputFile file(fresh.path() / name);
    file.write(std::as_bytes(std::span(bytes)));
    file.commit();
  }
  if (exists) {
    replace(target, fresh.path());
  } else {
    fs::rename(fresh.path(), target);
  }
} catch (const fs::filesystem_error& error) {
  throw FileError(path, "cannot write: " + error.code().message());
}

}  // namespace hopsize::io
