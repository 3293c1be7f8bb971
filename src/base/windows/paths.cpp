#include "base/paths.hpp"

#include <windows.h>

namespace hopsize::detail {
namespace {

namespace fs = std::filesystem;

/// From a function that gives the room that it needs, if it has too little.
std::wstring name_from(const auto& fill) {
  std::wstring name(fill(nullptr, 0) + 1, L'\0');
  name.resize(fill(name.data(), static_cast<DWORD>(name.size())));
  return name;
}

}  // namespace

bool is_link(const fs::path& path) {
  WIN32_FIND_DATAW entry = {};
  HANDLE search = FindFirstFileW(path.c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) {
    return false;
  }
  FindClose(search);
  // A folder in the cloud is a reparse point too.
  return (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
}

fs::path full_path(const fs::path& path) {
  const fs::path full = name_from([&](wchar_t* name, DWORD size) {
    return GetFullPathNameW(path.empty() ? L"." : path.c_str(), size, name, nullptr);
  });
  return full.has_filename() ? full : full.parent_path();
}

fs::path real_path(const fs::path& path) {
  fs::path full = full_path(path);
  HANDLE file =
      CreateFileW(full.c_str(), 0, 0, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) {
    const fs::path parent = full.parent_path();
    return parent.native().size() > 2 && parent != full && full.has_filename()
               ? real_path(parent) / full.filename()
               : full;
  }
  const std::wstring real = name_from(
      [&](wchar_t* name, DWORD size) { return GetFinalPathNameByHandleW(file, name, size, 0); });
  CloseHandle(file);
  constexpr std::wstring_view kShare = LR"(\\?\UNC\)";
  constexpr std::wstring_view kDrive = LR"(\\?\)";
  return real.starts_with(kShare)   ? fs::path(LR"(\\)" + real.substr(kShare.size()))
         : real.starts_with(kDrive) ? fs::path(real.substr(kDrive.size()))
                                    : full;
}

}  // namespace hopsize::detail
