#pragma once

#include <initializer_list>
#include <vector>

namespace hopsize::io {

/// The base of a table of functions that is filled on first use, so that a program starts quickly
/// and needs a decoder only for the files that do.
class SharedLibraries {
 protected:
  struct Name {
    /// Without "lib".
    const char* stem;
    /// That of the headers, which fixes the layout of the library's structs.
    int major;
  };

  SharedLibraries(std::initializer_list<Name> names);
  [[nodiscard]] void* find(const char* function) const;

 private:
  std::vector<void*> handles_;
};

template <class Table>
const Table& loaded() {
  static const Table table;
  return table;
}

/// A member of such a table.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HOPSIZE_IMPORT(f) decltype(&::f) f = reinterpret_cast<decltype(&::f)>(find(#f))

}  // namespace hopsize::io
