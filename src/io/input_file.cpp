#include "io/input_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kMaxHeaderBytes = 64 << 20;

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
  const std::int64_t end = std::min(offset + count, kMaxHeaderBytes);
  while (std::ssize(head_) < end) {
    std::string more(end - std::ssize(head_), '\0');
    const std::int64_t fetched = fetch(std::ssize(head_), more);
    if (fetched == 0) {
      break;
    }
    head_.append(more, 0, fetched);
  }
  return offset < std::ssize(head_) ? head_.substr(offset, count) : "";
}

std::int64_t InputFile::read(std::span<char> target) {
  const std::int64_t count =
      position_ < std::ssize(head_)
          ? static_cast<std::int64_t>(head_.copy(target.data(), target.size(), position_))
          : fetch(position_, target);
  position_ += count;
  bytes_read_ += count;
  return count;
}

void InputFile::read_at(std::int64_t offset, std::span<char> target) {
  if (!seekable() && offset != position_ && offset > std::ssize(head_)) {
    throw FileError(name_,
                    "this array's rows cannot be read side by side from a pipe; name the "
                    "file instead");
  }
  position_ = offset;
  while (!target.empty()) {
    const std::int64_t count = read(target);
    if (count == 0) {
      throw FileError(name_, "truncated after " + std::to_string(position_) + " bytes");
    }
    target = target.subspan(count);
  }
}

std::int64_t InputFile::size() {
  if (seekable()) {
    return status_.st_size;
  }
  std::string rest(kTailBytes, '\0');
  while (fetch(piped_bytes_, rest) > 0) {
  }
  return piped_bytes_;
}

std::string_view InputFile::tail() {
  const std::int64_t bytes = size();
  if (seekable()) {
    tail_.resize(std::min(bytes, kTailBytes));
    tail_.resize(fetch(bytes - std::ssize(tail_), tail_));
  }
  return tail_;
}

std::int64_t InputFile::fetch(std::int64_t offset, std::span<char> target) {
  ssize_t count = 0;
  do {
    count = seekable() ? pread(file_.number, target.data(), target.size(), offset)
                       : ::read(file_.number, target.data(), target.size());
  } while (count < 0 && errno == EINTR);
  if (count < 0) {
    throw FileError::from_errno(name_, "read");
  }
  if (!seekable()) {
    piped_bytes_ += count;
    tail_.append(target.data(), count);
    if (std::ssize(tail_) > 4 * kTailBytes) {
      tail_.erase(0, tail_.size() - kTailBytes);
    }
  }
  return count;
}

}  // namespace hopsize::io
