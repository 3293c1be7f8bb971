#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/paths.hpp"

namespace hopsize {

/// A file cannot be read or written. The message is "NAME: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& name, const std::string& cause)
      : std::runtime_error(name + ": " + cause) {}
  FileError(const std::same_as<std::filesystem::path> auto& path, const std::string& cause)
      : FileError(detail::text_of(path), cause) {}
};

namespace detail {

/// What std::filesystem does not tell.
struct FileStatus {
  bool exists = false;
  bool is_regular = false;
  bool is_folder = false;
  /// No other user can have written it.
  bool is_private = false;
  std::int64_t size = 0;
  /// The disk, and the file's number on it.
  std::pair<std::uint64_t, std::uint64_t> identity;
  std::int64_t modified_ns = 0;
  /// No program can set this time back.
  std::int64_t changed_ns = 0;
};

/// Links are followed, and "-" is standard input.
FileStatus status_of(const std::filesystem::path& path);

/// Throws unless `path` is absent or this user may write to it.
void require_writable(const std::filesystem::path& path);

/// An open file, which child programs do not inherit. Failures throw a FileError about `name`.
class File {
 public:
  /// Only `read` follows a link, waits for a pipe's writer, and takes "-" for standard input.
  enum class Mode { read, inspect, create, create_private, update };

  File(const std::filesystem::path& path, Mode mode, std::string name);
  File(const std::filesystem::path& path, Mode mode) : File(path, mode, text_of(path)) {}
  File(File&& other) noexcept
      : name_(std::move(other.name_)),
        descriptor_(std::exchange(other.descriptor_, -1)),
        is_pipe_(other.is_pipe_) {}
  ~File();

  [[nodiscard]] FileStatus status() const;
  [[nodiscard]] bool is_terminal() const;

  /// Gives fewer bytes only if the file ends first. A pipe gives its next ones, at any offset.
  std::int64_t read_at(std::int64_t offset, std::span<char> target);
  void write_at(std::int64_t offset, std::span<const char> bytes);
  void resize(std::int64_t size);
  /// Waits for the disk. Some file systems report that they are full only here.
  void sync();

  /// Waits for other processes. The lock goes with the file, also when the process is killed.
  void lock();
  /// Whether no one has locked it. If so, no one can until this is closed.
  [[nodiscard]] bool try_lock_shared();

 private:
  void check(bool succeeded, const char* action) const;

  std::string name_;
  std::intptr_t descriptor_ = -1;
  bool is_pipe_ = false;
};

}  // namespace detail
}  // namespace hopsize
