#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>

#include "base/file.hpp"

namespace hopsize::detail {

/// A new hidden file or folder, which is removed with all that it holds. It is locked for as long
/// as this object lives, which tells other processes that it is in use.
class Temporary {
 public:
  enum class Kind { file, private_file, folder };

  /// `name` is the output that errors speak of.
  Temporary(const std::filesystem::path& parent, Kind kind, std::string name);
  ~Temporary();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  File& file() { return *file_; }
  /// In one step: a reader of `target` sees all of the old file or all of this one.
  void replace(const std::filesystem::path& target);

 private:
  std::string name_;
  std::filesystem::path path_;
  std::optional<File> file_;
};

/// In the folder for temporary files. It goes when it is closed.
File nameless_file(const std::string& name);

/// Removes the temporaries of processes that were killed. It lists only as much of a huge folder as
/// a run of so many outputs can afford, or a loop of short runs would take quadratic time.
void remove_abandoned_temporaries(const std::filesystem::path& folder, std::int64_t outputs);

/// For Ctrl-C and its kin. A program calls this first, while it has only one thread.
void remove_temporaries_on_signals();

/// While this lock is held, those signals wait.
std::unique_lock<std::recursive_mutex> hold_off_signals();

}  // namespace hopsize::detail
