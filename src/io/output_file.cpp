#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".hopsize-";
constexpr std::string_view kSuffix = ".tmp";
constexpr std::size_t kDigits = 16;

bool names_a_temporary(std::string_view name) {
  return name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789abcdef", kPrefix.size()) == kPrefix.size() + kDigits &&
         name.substr(kPrefix.size() + kDigits) == kSuffix;
}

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

/// A link stays a link, and the file that it names is replaced.
fs::path writable_target(const fs::path& path) {
  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
    throw FileError::from_errno(path, "write");
  }
  if (exists && !S_ISREG(existing.st_mode)) {
    throw FileError(path, "exists and is not a regular file");
  }
  return exists ? fs::canonical(path) : path;
}

}  // namespace

Temporary::Temporary(const fs::path& parent, fs::file_type type, const std::string& name) {
  std::random_device random;
  const std::lock_guard lock(unfinished().mutex);
  // Until it is locked, another process may take it for abandoned.
  do {
    path_ = parent / fmt::format("{}{:08x}{:08x}{}", kPrefix, random(), random(), kSuffix);
    const bool is_file = type == fs::file_type::regular;
    const int made = is_file ? open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                             : mkdir(path_.c_str(), 0777);
    if (made < 0) {
      throw errno == ENOENT ? FileError(name, "its folder does not exist")
                            : FileError::from_errno(name, "write");
    }
    file_.emplace(is_file ? made : open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    flock(descriptor(), LOCK_EX);
  } while (!fs::exists(path_));
  unfinished().paths.insert(path_);
}

Temporary::~Temporary() {
  const std::lock_guard lock(unfinished().mutex);
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  unfinished().paths.erase(path_);
}

void remove_abandoned_temporaries(const fs::path& folder, std::int64_t outputs) {
  std::int64_t names_left = std::max<std::int64_t>(10'000, 100 * outputs);
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end && names_left-- > 0;
       entry.increment(ignored)) {
    if (names_a_temporary(entry->path().filename().native())) {
      const Descriptor file(
          open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
      if (flock(file.number, LOCK_SH | LOCK_NB) == 0) {
        fs::remove_all(entry->path(), ignored);
      }
    }
  }
}

OutputFile::OutputFile(const fs::path& path)
    : name_(path.string()),
      target_(writable_target(path)),
      temporary_(target_.parent_path(), fs::file_type::regular, name_) {
  if (struct stat existing = {}; stat(target_.c_str(), &existing) == 0) {
    fchmod(temporary_.descriptor(), existing.st_mode & 0777);
  }
}

void OutputFile::write(std::span<const std::byte> bytes) { write_at(position_, bytes); }

void OutputFile::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
  position_ = offset;
  while (!bytes.empty()) {
    const ssize_t written = pwrite(temporary_.descriptor(), bytes.data(), bytes.size(), position_);
    if (written >= 0) {
      bytes = bytes.subspan(written);
      position_ += written;
    } else if (errno != EINTR) {
      throw FileError::from_errno(name_, "write");
    }
  }
}

void OutputFile::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  if (pread(temporary_.descriptor(), bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    throw FileError::from_errno(name_, "read its temporary file");
  }
}

void OutputFile::commit() {
  // Some file systems report a full disk only here, and the old file must outlive that.
  if (fsync(temporary_.descriptor()) != 0 ||
      std::rename(temporary().c_str(), target_.c_str()) != 0) {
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
