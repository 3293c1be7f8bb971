#include "base/library.hpp"

#include <windows.h>
// After windows.h, which it needs.
#include <psapi.h>

#include <algorithm>
#include <system_error>

#include "base/paths.hpp"

namespace hopsize::detail {
namespace {

thread_local char library_error[1024];

std::filesystem::path module_file(HMODULE module) {
  constexpr DWORD kLongestPath = 32768;
  std::wstring name(kLongestPath, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), kLongestPath));
  return name;
}

}  // namespace

void* open_library(const std::filesystem::path& file) {
  // Never the current folder, where a download could pose as a driver.
  const DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                       (file.has_parent_path() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
  const std::filesystem::path whole = file.has_parent_path() ? full_path(file) : file;
  HMODULE library =
      file.empty() ? GetModuleHandleW(nullptr) : LoadLibraryExW(whole.c_str(), nullptr, places);
  if (library == nullptr) {
    const std::string reason = std::system_category().message(static_cast<int>(GetLastError()));
    const std::string text = text_of(file) + ": " + reason;
    library_error[text.copy(library_error, sizeof library_error - 1)] = '\0';
  }
  return library;
}

std::string library_failure() { return library_error; }

void close_library(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

Symbol find_symbol(void* library, const char* name) {
  return {reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name))};
}

std::filesystem::path file_of(Symbol symbol) {
  constexpr DWORD kByAddress =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE module = nullptr;
  const bool found =
      GetModuleHandleExW(kByAddress, static_cast<LPCWSTR>(symbol.address), &module) != 0;
  return found ? module_file(module) : std::filesystem::path();
}

std::filesystem::path program_file() { return module_file(nullptr); }

std::vector<std::filesystem::path> loaded_libraries() {
  constexpr DWORD kMostModules = 4096;
  std::vector<HMODULE> modules(kMostModules);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), kMostModules * sizeof(void*), &bytes);
  modules.resize(std::min<std::size_t>(bytes / sizeof(void*), kMostModules));
  std::vector<std::filesystem::path> paths(modules.size());
  std::ranges::transform(modules, paths.begin(), module_file);
  return paths;
}

}  // namespace hopsize::detail
