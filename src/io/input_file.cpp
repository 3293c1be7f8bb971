#include "io/input_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kMaxKeptBytes = 64 << 20;
constexpr std::int64_t kPieceBytes = 1 << 18;

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_.number < 0 && name_.find("://") != std::string::npos) {
    throw FileError(name_, "no such file; only local files and pipes are read, not URLs");
  }
  if (file_.number < 0 || fstat(file_.number, &status_) != 0) {
    throw FileError::from_errno(name_, "open");
  }
  if (S_ISDIR(status_.st_mode)) {
    throw FileError(name_, "is a folder, not an audio file");
  }
  if (isatty(file_.number) != 0) {
    throw FileError(name_, "is a terminal; name an audio file or pipe one in");
  }
}

std::string InputFile::peek(std::int64_t offset, std::int64_t count) {
  std::string bytes(count, '\0');
  bytes.resize(copy(offset, bytes));
  return bytes;
}

std::int64_t InputFile::read(std::int64_t offset, std::span<char> target) {
  const std::int64_t count = copy(offset, target);
  bytes_read_ += count;
  return count;
}

void InputFile::release(std::int64_t offset) {
  const std::int64_t count = std::clamp<std::int64_t>(offset - released_, 0, std::ssize(kept_));
  kept_.erase(0, count);
  released_ += count;
}

void InputFile::make_seekable() {
  if (seekable()) {
    return;
  }
  std::string path = std::filesystem::temp_directory_path() / "hopsize-XXXXXX";
  Descriptor spool(mkostemp(path.data(), O_CLOEXEC));
  if (spool.number < 0 || unlink(path.c_str()) != 0) {
    throw FileError::from_errno(name_, "make a temporary file for it");
  }
  while (keep_more(kPieceBytes) || !kept_.empty()) {
    const ssize_t written = write(spool.number, kept_.data(), kept_.size());
    if (written < 0) {
      throw FileError::from_errno(name_, "copy it to a temporary file");
    }
    kept_.erase(0, written);
  }
  std::swap(file_.number, spool.number);
  fstat(file_.number, &status_);
}

std::int64_t InputFile::size() {
  if (seekable()) {
    return status_.st_size;
  }
  while (keep_more(kPieceBytes) || !kept_.empty()) {
    release(released_ + std::ssize(kept_));
  }
  return released_;
}

std::int64_t InputFile::copy(std::int64_t offset, std::span<char> target) {
  const std::int64_t start = offset - released_;
  if (released_ == 0 && start > kMaxKeptBytes) {
    make_seekable();
  }
  if (seekable()) {
    return fetch(offset, target);
  }
  keep_more(std::max<std::int64_t>(start + std::ssize(target) - std::ssize(kept_), 0));
  return start < std::ssize(kept_)
             ? static_cast<std::int64_t>(kept_.copy(target.data(), target.size(), start))
             : 0;
}

bool InputFile::keep_more(std::int64_t count) {
  const std::int64_t held = std::ssize(kept_);
  kept_.resize(held + count);
  kept_.resize(held + fetch(0, std::span(kept_).last(count)));
  return std::ssize(kept_) == held + count;
}

std::int64_t InputFile::fetch(std::int64_t offset, std::span<char> target) {
  std::int64_t done = 0;
  for (ssize_t count = -1; count != 0 && done < std::ssize(target);) {
    const std::span rest = target.subspan(done);
    count = seekable() ? pread(file_.number, rest.data(), rest.size(), offset + done)
                       : ::read(file_.number, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) {
      throw FileError::from_errno(name_, "read");
    }
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

}  // namespace hopsize::io
