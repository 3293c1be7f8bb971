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
  return exists(existing) ? fs::canonical(path) : path;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path)
    : target_(writable_target(path)),
      temporary_(target_.parent_path(), detail::Temporary::Kind::file, path) {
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

}  // namespace hopsize::io
