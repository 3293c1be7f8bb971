#pragma once

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <string>

namespace hopsize::cli {

/// In the fewest digits that read back as the same number. JSON has no NaN or infinity.
void append_json(std::string& text, auto number) {
  if (std::isfinite(number)) {
    fmt::format_to(std::back_inserter(text), "{}", number);
  } else {
    text += "null";
  }
}

/// "[1, 2]".
std::string json_list(const auto& numbers) {
  std::string text = "[";
  for (const auto number : numbers) {
    text += text.size() > 1 ? ", " : "";
    append_json(text, number);
  }
  return text + "]";
}

}  // namespace hopsize::cli
