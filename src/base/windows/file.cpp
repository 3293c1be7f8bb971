#include "base/file.hpp"

#include <windows.h>
// After windows.h, which it needs.
#include <aclapi.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>

namespace hopsize::detail {
namespace {

namespace fs = std::filesystem;

/// As on other systems, an open file can be renamed and removed.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
/// Locks here bar reading and writing, so ours lie where no data does.
constexpr std::int64_t kLockedByte = std::int64_t{1} << 62;
constexpr std::size_t kMostBytesAtOnce = 1 << 30;

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

HANDLE handle_of(std::intptr_t descriptor) { return reinterpret_cast<HANDLE>(descriptor); }

FileError last_error(const std::string& name, const char* action) {
  const std::string reason = std::system_category().message(static_cast<int>(GetLastError()));
  return {name, std::string("cannot ") + action + ": " + reason};
}

HANDLE open_file(const fs::path& path, DWORD access, DWORD creation, DWORD flags) {
  return CreateFileW(path.c_str(), access, kShareAll, nullptr, creation, flags, nullptr);
}

OVERLAPPED at(std::int64_t offset) {
  OVERLAPPED place = {};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

bool is_ours(HANDLE file) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR description = nullptr;
  BOOL is_member = FALSE;
  if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr,
                      nullptr, &description) == ERROR_SUCCESS) {
    CheckTokenMembership(nullptr, owner, &is_member);
    LocalFree(description);
  }
  return is_member != FALSE;
}

FileStatus status_from(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION about = {};
  if (GetFileType(file) != FILE_TYPE_DISK || GetFileInformationByHandle(file, &about) == 0) {
    return {.exists = true, .identity = {}};
  }
  FILE_BASIC_INFO times = {};
  GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times);
  const auto nanoseconds = [](LARGE_INTEGER ticks) -> std::int64_t {
    constexpr std::uint64_t kTicksTo1970 = 116'444'736'000'000'000;
    return (static_cast<std::uint64_t>(ticks.QuadPart) - kTicksTo1970) * 100;
  };
  const auto joined = [](std::uint64_t high, std::uint64_t low) { return high << 32U | low; };
  const bool is_folder = (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {
      .exists = true,
      .is_regular = !is_folder,
      .is_folder = is_folder,
      .is_private = is_ours(file),
      .size = static_cast<std::int64_t>(joined(about.nFileSizeHigh, about.nFileSizeLow)),
      .identity = {about.dwVolumeSerialNumber, joined(about.nFileIndexHigh, about.nFileIndexLow)},
      .modified_ns = nanoseconds(times.LastWriteTime),
      .changed_ns = nanoseconds(times.ChangeTime)};
}

}  // namespace

FileStatus status_of(const fs::path& path) {
  if (path == "-") {
    return status_from(GetStdHandle(STD_INPUT_HANDLE));
  }
  HANDLE file = open_file(path, FILE_READ_ATTRIBUTES | READ_CONTROL, OPEN_EXISTING,
                          FILE_FLAG_BACKUP_SEMANTICS);
  return file == INVALID_HANDLE_VALUE ? FileStatus() : status_from(Handle(file, CloseHandle).get());
}

void require_writable(const fs::path& path) {
  HANDLE file = open_file(path, FILE_WRITE_DATA, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (file != INVALID_HANDLE_VALUE) {
    CloseHandle(file);
  } else if (GetLastError() != ERROR_FILE_NOT_FOUND && GetLastError() != ERROR_PATH_NOT_FOUND) {
    throw last_error(text_of(path), "write");
  }
}

File::File(const fs::path& path, Mode mode, std::string name) : name_(std::move(name)) {
  constexpr std::array<DWORD, 5> kCreation = {OPEN_EXISTING, OPEN_EXISTING, CREATE_NEW, CREATE_NEW,
                                              OPEN_ALWAYS};
  HANDLE file = INVALID_HANDLE_VALUE;
  if (mode == Mode::read && path == "-") {
    DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE), GetCurrentProcess(), &file,
                    0, FALSE, DUPLICATE_SAME_ACCESS);
  } else {
    file = open_file(path, GENERIC_READ | (mode < Mode::create ? 0 : GENERIC_WRITE),
                     kCreation[static_cast<int>(mode)],
                     (mode < Mode::create ? FILE_FLAG_BACKUP_SEMANTICS : 0) |
                         (mode == Mode::read ? 0 : FILE_FLAG_OPEN_REPARSE_POINT));
  }
  check(file != INVALID_HANDLE_VALUE && file != nullptr, mode < Mode::create ? "open" : "write");
  descriptor_ = reinterpret_cast<std::intptr_t>(file);
  is_pipe_ = GetFileType(file) != FILE_TYPE_DISK;
}

File::~File() {
  if (descriptor_ != -1) {
    CloseHandle(handle_of(descriptor_));
  }
}

FileStatus File::status() const { return status_from(handle_of(descriptor_)); }

bool File::is_terminal() const {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(descriptor_), &mode) != 0;
}

std::int64_t File::read_at(std::int64_t offset, std::span<char> target) {
  std::int64_t done = 0;
  for (DWORD count = 1; count != 0 && done < std::ssize(target); done += count) {
    OVERLAPPED place = at(offset + done);
    const auto wanted = static_cast<DWORD>(std::min(target.size() - done, kMostBytesAtOnce));
    if (ReadFile(handle_of(descriptor_), &target[done], wanted, &count,
                 is_pipe_ ? nullptr : &place) == 0) {
      check(GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE, "read");
      count = 0;
    }
  }
  return done;
}

void File::write_at(std::int64_t offset, std::span<const char> bytes) {
  DWORD count = 0;
  for (std::int64_t done = 0; done < std::ssize(bytes); done += count) {
    OVERLAPPED place = at(offset + done);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, kMostBytesAtOnce));
    check(WriteFile(handle_of(descriptor_), &bytes[done], wanted, &count, &place) != 0, "write");
  }
}

void File::resize(std::int64_t size) {
  FILE_END_OF_FILE_INFO end = {};
  end.EndOfFile.QuadPart = size;
  check(
      SetFileInformationByHandle(handle_of(descriptor_), FileEndOfFileInfo, &end, sizeof end) != 0,
      "write");
}

void File::sync() { check(FlushFileBuffers(handle_of(descriptor_)) != 0, "write"); }

// A folder cannot be locked, so it never counts as abandoned.
void File::lock() {
  OVERLAPPED place = at(kLockedByte);
  LockFileEx(handle_of(descriptor_), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place);
}

bool File::try_lock_shared() {
  OVERLAPPED place = at(kLockedByte);
  return LockFileEx(handle_of(descriptor_), LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0;
}

void File::check(bool succeeded, const char* action) const {
  if (!succeeded) {
    throw last_error(name_, action);
  }
}

}  // namespace hopsize::detail
