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

}  // namespace hopsize::detail
