#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace hopsize::io {

/// The bytes of a local file or pipe. A path is only ever a path, never a URL; "-" is standard
/// input.
class InputFile {
 public:
  /// More than the largest Ogg page.
  static constexpr std::int64_t kTailBytes = 1 << 16;

  explicit InputFile(const std::filesystem::path& path);

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool seekable() const { return S_ISREG(status_.st_mode); }

  /// Header bytes, fewer if the file ends first. Only before the first `read`.
  std::string peek(std::int64_t offset, std::int64_t count);
  /// Returns the count read, which is 0 only at the end.
  std::int64_t read(std::span<char> target);
  /// Fills `target`, or throws that the file is truncated. A pipe must be at `offset` already.
  void read_at(std::int64_t offset, std::span<char> target);
  /// What the two above have given.
  [[nodiscard]] std::int64_t bytes_read() const { return bytes_read_; }
  /// Only if `seekable`.
  void seek(std::int64_t position) { position_ = position; }

  /// These two read a pipe to its end.
  std::int64_t size();
  /// At least the last kTailBytes, or the whole file.
  std::string_view tail();

 private:
  std::int64_t fetch(std::int64_t offset, std::span<char> target);

  std::string name_;
  Descriptor file_;
  struct stat status_ = {};
  std::int64_t position_ = 0;
  std::int64_t bytes_read_ = 0;
  /// What `peek` has taken, which a pipe cannot give again.
  std::string head_;
  std::string tail_;
  std::int64_t piped_bytes_ = 0;
};

}  // namespace hopsize::io
