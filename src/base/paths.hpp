#pragma once

// A name as text is UTF-8 on Windows, whatever its code page. Elsewhere it is the name's own bytes.
// A path that is made from a std::string without `path_of` is wrong there, and still compiles.

#include <filesystem>
#include <string>
#include <string_view>

namespace hopsize::detail {

inline std::string text_of(const std::filesystem::path& path) {
#ifdef _WIN32
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
#else
  return path.native();
#endif
}

inline std::filesystem::path path_of(std::string_view text) {
#ifdef _WIN32
  return std::u8string(text.begin(), text.end());
#else
  return text;
#endif
}

// MinGW's std::filesystem knows neither links nor network shares, hence these three.

/// Junctions count too.
bool is_link(const std::filesystem::path& path);

/// Absolute, without dots or a last separator. Links keep their names, except where the system lets
/// ".." leave their target.
std::filesystem::path full_path(const std::filesystem::path& path);

/// Absolute, and without links as far as it exists. Empty if it cannot be reached.
std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace hopsize::detail
