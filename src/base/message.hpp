#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace hopsize::detail {

template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  // A host program's locale must not put separators into numbers.
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// The parts should name the value and the rule that it breaks.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) {
    throw std::invalid_argument(message(parts...));
  }
}

}  // namespace hopsize::detail
