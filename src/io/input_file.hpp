#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/file.hpp"

namespace hopsize::io {

/// The bytes of a local file or pipe. A path is only ever a path, never a URL; "-" is standard
/// input. A pipe's bytes are kept, and so can be read in any order, until they are released.
class InputFile {
 public:
  /// Fills `target` from an offset on, and returns how much of it the file had.
  using Fetch = std::function<std::int64_t(std::int64_t offset, std::span<char> target)>;

  explicit InputFile(const std::filesystem::path& path);
  /// Bytes that the caller holds.
  InputFile(std::string name, std::int64_t size, Fetch fetch);

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  template <class... Values>
  [[nodiscard]] FileError error(fmt::format_string<Values...> cause, Values&&... values) const {
    return {name_, fmt::format(cause, std::forward<Values>(values)...)};
  }
  [[nodiscard]] bool seekable() const { return status_.is_regular; }

  /// Both give fewer bytes only if the file ends first.
  std::string peek(std::int64_t offset, std::int64_t count);
  std::int64_t read(std::int64_t offset, std::span<char> target);
  /// Exceptions cannot pass through a C library, so this gives -1 and keeps the failure for later.
  std::int64_t read_in_callback(std::int64_t offset, void* target, std::int64_t count) noexcept;
  void throw_kept_failure() const;
  /// What `read` has given.
  [[nodiscard]] std::int64_t bytes_read() const { return bytes_read_; }

  /// Is shown whatever is read from a file that can seek.
  std::function<void(std::int64_t offset, std::span<const char> bytes)> watcher;

  /// Promises that nothing before `offset` will be read again.
  void release(std::int64_t offset);
  /// Moves a pipe, of which nothing was released, into a nameless temporary file.
  void make_seekable();
  /// Reads a pipe to its end, and releases all of it.
  std::int64_t size();

 private:
  std::int64_t copy(std::int64_t offset, std::span<char> target);
  /// Whether the pipe gave that many.
  bool keep_more(std::int64_t count);

  std::string name_;
  /// One of these two is set.
  std::optional<detail::File> file_;
  Fetch fetch_;
  detail::FileStatus status_;
  std::int64_t bytes_read_ = 0;
  std::exception_ptr failure_;
  /// A pipe's bytes from number `released_` on.
  std::string kept_;
  std::int64_t released_ = 0;
};

}  // namespace hopsize::io
