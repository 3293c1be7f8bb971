#include "base/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace hopsize::detail {
namespace {

namespace fs = std::filesystem;

FileError last_error(const std::string& name, const char* action) {
  const std::string reason = std::generic_category().message(errno);
  return {name, std::string("cannot ") + action + ": " + reason};
}

FileStatus status_from(const struct stat& status) {
  // Unsigned, so that a time after the year 2262 wraps.
  const auto nanoseconds = [](timespec time) -> std::int64_t {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  return {.exists = true,
          .is_regular = S_ISREG(status.st_mode),
          .is_folder = S_ISDIR(status.st_mode),
          .is_private = status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0,
          .size = status.st_size,
          .identity = {status.st_dev, status.st_ino},
#ifdef __APPLE__
          .modified_ns = nanoseconds(status.st_mtimespec),
          .changed_ns = nanoseconds(status.st_ctimespec)};
#else
          .modified_ns = nanoseconds(status.st_mtim),
          .changed_ns = nanoseconds(status.st_ctim)};
#endif
}

}  // namespace

FileStatus status_of(const fs::path& path) {
  struct stat status = {};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  return result == 0 ? status_from(status) : FileStatus();
}

void require_writable(const fs::path& path) {
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) {
    throw last_error(path, "write");
  }
}

File::File(const fs::path& path, Mode mode, std::string name) : name_(std::move(name)) {
  constexpr std::array kFlags = {O_RDONLY, O_RDONLY | O_NOFOLLOW | O_NONBLOCK,
                                 O_RDWR | O_CREAT | O_EXCL, O_RDWR | O_CREAT | O_EXCL,
                                 O_RDWR | O_CREAT | O_NOFOLLOW};
  descriptor_ = mode == Mode::read && path == "-"
                    ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                    : open(path.c_str(), kFlags[static_cast<int>(mode)] | O_CLOEXEC,
                           mode == Mode::create_private ? 0600 : 0666);
  check(descriptor_ >= 0, mode < Mode::create ? "open" : "write");
  is_pipe_ = !status().is_regular;
}

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

FileStatus File::status() const {
  struct stat status = {};
  return fstat(descriptor_, &status) == 0 ? status_from(status) : FileStatus();
}

bool File::is_terminal() const { return isatty(descriptor_) != 0; }

std::int64_t File::read_at(std::int64_t offset, std::span<char> target) {
  std::int64_t done = 0;
  for (ssize_t count = -1; count != 0 && done < std::ssize(target);) {
    const std::span rest = target.subspan(done);
    count = is_pipe_ ? read(descriptor_, rest.data(), rest.size())
                     : pread(descriptor_, rest.data(), rest.size(), offset + done);
    check(count >= 0 || errno == EINTR, "read");
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

void File::write_at(std::int64_t offset, std::span<const char> bytes) {
  for (std::int64_t done = 0; done < std::ssize(bytes);) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    check(count >= 0 || errno == EINTR, "write");
    done += std::max<ssize_t>(count, 0);
  }
}

void File::resize(std::int64_t size) { check(ftruncate(descriptor_, size) == 0, "write"); }

void File::sync() { check(fsync(descriptor_) == 0, "write"); }

void File::lock() { flock(descriptor_, LOCK_EX); }

bool File::try_lock_shared() { return flock(descriptor_, LOCK_SH | LOCK_NB) == 0; }

void File::check(bool succeeded, const char* action) const {
  if (!succeeded) {
    throw last_error(name_, action);
  }
}

}  // namespace hopsize::detail
