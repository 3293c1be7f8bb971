#include "io/output_file.hpp"

namespace hopsize::io {
namespace {

namespace fs = std::filesystem;

/// A link stays a link, and the file that it names is replaced.
fs::path writable_target(const fs::path& path) {
  detail::require_writable(path);
  const fs::file_status existing = fs::status(path);
  if (exists(existing) && !is_regular_file(existing)) {
    throw FileError(path, "exists and is not a regular file");
  }
  return exists(existing) && detail::is_link(path) ? detail::real_path(path) : path;
}

void replace_folder(const fs::path& target, const fs::path& fresh, const fs::path& old) {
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

OutputFile::OutputFile(const fs::path& path)
    : target_(writable_target(path)),
      temporary_(target_.parent_path(), detail::Temporary::Kind::file, detail::text_of(path)) {
  std::error_code ignored;
  if (const fs::file_status existing = fs::status(target_, ignored); exists(existing)) {
    fs::permissions(temporary(), existing.permissions() & fs::perms::all, ignored);
  }
}

void OutputFile::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
  temporary_.file().write_at(offset, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  position_ = offset + std::ssize(bytes);
}

void OutputFile::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  const std::span target(reinterpret_cast<char*>(bytes.data()), bytes.size());
  if (temporary_.file().read_at(offset, target) != std::ssize(bytes)) {
    throw FileError(target_, "its temporary file was cut short");
  }
}

void OutputFile::commit() {
  // The old file must outlive a full disk.
  temporary_.file().sync();
  temporary_.replace(target_);
}

void write_folder(const fs::path& path, const std::map<std::string, std::string>& files) try {
  // A link stays a link, and the folder that it names is replaced.
  fs::path target = detail::real_path(path);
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
  const detail::Temporary scratch(target.parent_path(), detail::Temporary::Kind::folder,
                                  detail::text_of(path));
  const fs::path fresh = scratch.path() / "new";
  fs::create_directory(fresh);
  for (const auto& [name, bytes] : files) {
    OutputFile file(fresh / name);
    file.write(bytes);
    file.commit();
  }
  if (exists) {
    replace_folder(target, fresh, scratch.path() / "old");
  } else {
    fs::rename(fresh, target);
  }
} catch (const fs::filesystem_error& error) {
  throw FileError(path, "cannot write: " + error.code().message());
}

}  // namespace hopsize::io
