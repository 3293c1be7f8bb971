#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

struct Unfinished {
  std::recursive_mutex mutex;
  std::set<std::string> paths;
};

/// Never destroyed, since a signal can come while the process exits.
Unfinished& unfinished() {
  static auto* const files = new Unfinished;
  return *files;
}

void remove_unfinished_and_stop(const sigset_t& signals) {
  int signal = 0;
  sigwait(&signals, &signal);
  // Held to the end, so that no other thread starts a new file.
  const std::lock_guard lock(unfinished().mutex);
  for (const std::string& path : unfinished().paths) {
    unlink(path.c_str());
  }
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  // A GPU driver's compiler may have put its own handler in place.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path.string()), target_(path) {
  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
    throw FileError::from_errno(name_, "write");
  }
  if (exists && !S_ISREG(existing.st_mode)) {
    throw FileError(name_, "exists and is not a regular file");
  }
  if (exists) {
    // A link stays a link, and the file that it names is replaced.
    target_ = std::filesystem::canonical(path);
  }
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format(".hopsize-{:08x}{:08x}.tmp", random(), random());

  const std::lock_guard lock(unfinished().mutex);
  file_.number = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file_.number < 0) {
    throw errno == ENOENT ? FileError(name_, "its folder does not exist")
                          : FileError::from_errno(name_, "write");
  }
  unfinished().paths.insert(temporary_);
  if (exists) {
    fchmod(file_.number, existing.st_mode & 0777);
  }
}

OutputFile::~OutputFile() {
  const std::lock_guard lock(unfinished().mutex);
  unlink(temporary_.c_str());
  unfinished().paths.erase(temporary_);
}

void OutputFile::write(std::span<const std::byte> bytes) { write_at(position_, bytes); }

void OutputFile::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
  position_ = offset;
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.number, bytes.data(), bytes.size(), position_);
    if (written >= 0) {
      bytes = bytes.subspan(written);
      position_ += written;
    } else if (errno != EINTR) {
      throw FileError::from_errno(name_, "write");
    }
  }
}

void OutputFile::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  if (pread(file_.number, bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    throw FileError::from_errno(name_, "read its temporary file");
  }
}

void OutputFile::commit() {
  // Some file systems report a full disk only here, and the old file must outlive that.
  if (fsync(file_.number) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw FileError::from_errno(name_, "write");
  }
}

std::unique_lock<std::recursive_mutex> hold_off_signals() {
  return std::unique_lock(unfinished().mutex);
}

void clean_up_outputs_on_signals() {
  // These two become failed writes, which unwind.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction current = {};
    sigaction(signal, nullptr, &current);
    // What nohup ignores stays ignored.
    if (current.sa_handler != SIG_IGN) {
      sigaddset(&signals, signal);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(remove_unfinished_and_stop, signals).detach();
}

}  // namespace hopsize::io
