#pragma once

// Readers of options' values. Each target must outlive the parsing.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "command.hpp"
#include "plan/keywords.hpp"
#include "plan/names.hpp"

namespace hopsize::cli {

/// Decimal only: CLI11 would read a leading zero as octal.
std::int64_t parse_whole_number(std::string_view text, std::int64_t least, std::int64_t most);
double parse_number(std::string_view text);
/// A vector is "0,200,2000" and a matrix "1,0;0,1". The window "kaiser,14" gives two values.
detail::KeywordValues parse_keyword(const detail::Keyword& keyword, std::string_view text);

/// The place of `text` among `names`.
template <class Names>
std::size_t parse_choice(std::string_view text, const Names& names) {
  const auto found = std::ranges::find(names, text);
  if (found == std::ranges::end(names)) {
    throw std::invalid_argument("must be one of: " + detail::joined(names));
  }
  return found - std::ranges::begin(names);
}

inline void parse(std::string_view text, std::string& target) { target = text; }
inline void parse(std::string_view text, double& target) { target = parse_number(text); }
void parse(std::string_view text, int& target);

template <class Enum>
requires std::is_enum_v<Enum>
void parse(std::string_view text, Enum& target) {
  target = static_cast<Enum>(parse_choice(text == "None" ? "none" : text, detail::kNames<Enum>));
}

template <class T>
void parse(std::string_view text, std::optional<T>& target) {
  if (text == "none" || text == "None") {
    target.reset();
  } else {
    parse(text, target.emplace());
  }
}

/// For values whose limits the library checks.
template <class T>
Reader into(T& target) {
  return [&target](const std::string& text) { parse(text, target); };
}

template <class T>
Reader into(T& target, std::int64_t least, std::int64_t most) {
  return [&target, least, most](const std::string& text) {
    target = parse_whole_number(text, least, most);
  };
}

/// For an enum that the library has no names for. `names` are in its order.
template <class Enum, class Target = Enum>
Reader into_choice(Target& target, auto names) {
  return [&target, names](const std::string& text) {
    target = static_cast<Enum>(parse_choice(text, names));
  };
}

}  // namespace hopsize::cli
