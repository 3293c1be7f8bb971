#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace hopsize::io {

/// A file that appears whole or not at all. Until `commit` the bytes go to a temporary file
/// beside it, which the destructor removes.
class OutputFile {
 public:
  /// Fails at once if the file could not be written, before any work is spent on it.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Anywhere, also past the end. `write` goes on from where this stops.
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// What was written, for a file that serves as scratch space and is never committed.
  void read_at(std::int64_t offset, std::span<std::byte> bytes);
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
  std::int64_t position_ = 0;
};

/// Makes Ctrl-C and its kin remove the temporary files before they end the process.
/// A program calls this first, while it has only one thread.
void clean_up_outputs_on_signals();

/// While this lock is held, those signals wait.
std::unique_lock<std::recursive_mutex> hold_off_signals();

}  // namespace hopsize::io
