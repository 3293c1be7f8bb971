#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/paths.hpp"

namespace hopsize::detail {

/// Converts to any function pointer, so that a member's type is written once.
struct Symbol {
  void* address;
  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

/// Null if it does not load. An empty name stands for all that the program has linked or preloaded.
void* open_library(const std::filesystem::path& file);
/// Why `open_library` has just failed on this thread.
std::string library_failure();
void close_library(void* library);
/// Null if it is absent.
Symbol find_symbol(void* library, const char* name);
/// The file of the library that holds a symbol.
std::filesystem::path file_of(Symbol symbol);
std::filesystem::path program_file();
std::vector<std::filesystem::path> loaded_libraries();

/// The first of some files that loads. It stays loaded for good, because drivers start threads.
template <class Error = std::runtime_error>
class Library {
 public:
  explicit Library(const std::vector<std::filesystem::path>& files,
                   const std::string& complaint = "a library must be installed") {
    std::string failure;
    for (const std::filesystem::path& file : files) {
      handle_ = open_library(file);
      if (handle_ != nullptr) {
        name_ = file.empty() ? "the program's own driver" : text_of(file);
        return;
      }
      failure = failure.empty() ? library_failure() : failure;
    }
    throw Error(complaint + " (" + failure + ")");
  }

  [[nodiscard]] Symbol operator[](const char* name) const {
    const Symbol symbol = find_symbol(handle_, name);
    if (symbol.address == nullptr) {
      throw Error(name_ + " has no " + name + ": its version is not supported");
    }
    return symbol;
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

/// A table of functions, filled on first use, so that a program starts quickly and needs only what
/// it uses. Never destroyed: static objects of the host program may still call it.
template <class Table>
const Table& loaded() {
  static const Table& table = *new Table;
  return table;
}

/// A member of such a table, from its member `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name.
#define HOPSIZE_IMPORT(name) decltype(&::name) name = library[#name]

}  // namespace hopsize::detail
