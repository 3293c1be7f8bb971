#include "io/output_folder.hpp"

#include "io/output_file.hpp"

namespace hopsize::io {
namespace {

namespace fs = std::filesystem;

void replace(const fs::path& target, const fs::path& fresh, const fs::path& old) {
  fs::permissions(fresh, fs::status(target).permissions());
  fs::rename(target, old);
  try {
    fs::rename(fresh, target);
  } catch (const fs::filesystem_error&) {
    fs::rename(old, target);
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

  detail::remove_abandoned_temporaries(target.parent_path(), 1);
  const auto uninterrupted = detail::hold_off_signals();
  const detail::Temporary scratch(target.parent_path(), detail::Temporary::Kind::folder, path);
  const fs::path fresh = scratch.path() / "new";
  fs::create_directory(fresh);
  for (const auto& [name, bytes] : files) {
    OutputFile file(fresh / name);
    file.write(bytes);
    file.commit();
  }
  if (exists) {
    replace(target, fresh, scratch.path() / "old");
  } else {
    fs::rename(fresh, target);
  }
} catch (const fs::filesystem_error& error) {
  throw FileError(path, "cannot write: " + error.code().message());
}

}  // namespace hopsize::io
