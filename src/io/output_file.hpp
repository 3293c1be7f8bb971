#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>

#include "base/temporary.hpp"

namespace hopsize::io {

/// A file that appears whole or not at all. Until `commit` the bytes go to a temporary file
/// beside it, which the destructor removes.
class OutputFile {
 public:
  /// Fails at once if the file could not be written, before any work is spent on it.
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::span<const std::byte> bytes) { write_at(position_, bytes); }
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Anywhere, also past the end. `write` goes on from where this stops.
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// What was written, for a file that serves as scratch space and is never committed.
  void read_at(std::int64_t offset, std::span<std::byte> bytes);
  /// Where the bytes are until `commit`.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_.path(); }
  void commit();

 private:
  std::filesystem::path target_;
  detail::Temporary temporary_;
  std::int64_t position_ = 0;
};

/// The same for a folder of these files. A folder that is already there is replaced with all that
/// it holds, and a failure leaves it as it was.
void write_folder(const std::filesystem::path& path,
                  const std::map<std::string, std::string>& files);

}  // namespace hopsize::io
