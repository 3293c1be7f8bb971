#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace hopsize::io {

/// A file cannot be read or written. The message is "NAME: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& name, const std::string& cause)
      : std::runtime_error(name + ": " + cause) {}

  /// For a system call that has just failed.
  static FileError from_errno(const std::string& name, const char* action) {
    const std::string reason = std::generic_category().message(errno);
    return {name, std::string("cannot ") + action + ": " + reason};
  }
};

}  // namespace hopsize::io
