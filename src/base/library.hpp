#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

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
void* open_library(const std::string& file);
/// Why `open_library` has just failed on this thread.
std::string library_failure();
void close_library(void* library);
/// Null if it is absent.
Symbol find_symbol(void* library, const char* name);
/// The file of the library that holds a symbol.
std::string file_of(Symbol symbol);
std::vector<std::filesystem::path> loaded_libraries();

/// libSTEM.so.MAJOR, or its like. The headers' major version fixes the layout of their structs.
std::string library_file(const std::string& stem, int major);

/// One or more shared libraries. They stay loaded for good, because drivers start threads.
template <class Error = std::runtime_error>
class Library {
 public:
  explicit Library(const std::vector<std::string>& files,
                   const std::string& complaint = "a library must be installed")
      : name_(files[0].empty() ? "the program's own driver" : files[0]) {
    for (const std::string& file : files) {
      if (handles_.emplace_back(open_library(file)) == nullptr) {
        throw Error(complaint + " (" + library_failure() + ")");
      }
    }
  }

  [[nodiscard]] Symbol operator[](const char* name) const {
    for (void* handle : handles_) {
      if (const Symbol symbol = find_symbol(handle, name); symbol.address != nullptr) {
        return symbol;
      }
    }
    throw Error(name_ + " has no " + name + ": its version is not supported");
  }

 private:
  std::string name_;
  std::vector<void*> handles_;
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
