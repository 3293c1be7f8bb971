#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hopsize::gpu {

/// A shared library. It stays loaded for good, because drivers start threads of their own.
class Library {
 public:
  /// Loads the first of `files` that loads; `remedy` ends the error if none does. An empty name
  /// stands for all that the program has linked or preloaded.
  Library(const std::vector<std::string>& files, const char* remedy);

  /// Converts to any function pointer, so that a member's type is written once.
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };

  [[nodiscard]] Symbol operator[](const char* name) const;

 private:
  void* handle_ = nullptr;
  std::string file_;
};

/// The shared libraries in this process.
std::vector<std::filesystem::path> loaded_libraries();

}  // namespace hopsize::gpu
