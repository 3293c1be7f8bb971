#pragma once

#include <fmt/ranges.h>

#include <string>
#include <string_view>

namespace hopsize::cli {

/// Numbers, or lists of them, each in the fewest digits that read back as the same number.
std::string json_list(const auto& numbers) {
  std::string text = fmt::format("{}", numbers);
  // JSON has no NaN or infinity.
  for (const std::string_view word : {"-nan", "nan", "-inf", "inf"}) {
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
      text.replace(at, word.size(), "null");
    }
  }
  return text;
}

}  // namespace hopsize::cli
