#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>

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
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
};

/// Makes Ctrl-C and its kin remove the temporary files before they end the process.
/// A program calls this first, while it has only one thread.
void clean_up_outputs_on_signals();

/// While this lock is held, those signals wait.
std::unique_lock<std::recursive_mutex> hold_off_signals();

}  // namespace hopsize::io
