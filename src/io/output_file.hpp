#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace hopsize::io {

/// A new hidden file or folder, which is removed with all that it holds. It is locked for as long
/// as this object lives, which tells other processes that it is in use.
class Temporary {
 public:
  /// `name` is the output that errors speak of.
  Temporary(const std::filesystem::path& parent, std::filesystem::file_type type,
            const std::string& name);
  ~Temporary();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return file_->number; }

 private:
  std::filesystem::path path_;
  std::optional<Descriptor> file_;
};

/// Removes the temporaries of processes that were killed. It lists only as much of a huge folder as
/// a run of so many outputs can afford, or a loop of short runs would take quadratic time.
void remove_abandoned_temporaries(const std::filesystem::path& folder, std::int64_t outputs);

/// A file that appears whole or not at all. Until `commit` the bytes go to a temporary file
/// beside it, which the destructor removes.
class OutputFile {
 public:
  /// Fails at once if the file could not be written, before any work is spent on it.
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Anywhere, also past the end. `write` goes on from where this stops.
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// What was written, for a file that serves as scratch space and is never committed.
  void read_at(std::int64_t offset, std::span<std::byte> bytes);
  /// Where the bytes are until `commit`.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_.path(); }
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  Temporary temporary_;
  std::int64_t position_ = 0;
};

/// Makes Ctrl-C and its kin remove the temporary files before they end the process.
/// A program calls this first, while it has only one thread.
void clean_up_outputs_on_signals();

/// While this lock is held, those signals wait.
std::unique_lock<std::recursive_mutex> hold_off_signals();

}  // namespace hopsize::io
