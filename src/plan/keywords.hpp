#pragma once

// The option structs as flat keywords. C, Python and the command line only turn their own values
// into `KeywordValue`s; the names, the types, the help and the errors are all in keywords.cpp.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hopsize::detail {

using Matrix = std::vector<std::vector<double>>;

/// A flag is 0 or 1. The text "none" clears an optional value.
using KeywordValue = std::variant<std::int64_t, double, std::string, std::vector<double>, Matrix>;
using KeywordValues = std::map<std::string, KeywordValue, std::less<>>;

enum class KeywordType { flag, integer, number, choice, window, vector, matrix };

struct Keyword {
  std::string_view name;
  std::string_view heading;
  std::string_view help;
  KeywordType type = KeywordType::flag;
  bool is_optional = false;
  /// For a flag, what it takes beside true and false.
  std::span<const std::string_view> choices = {};
  std::string default_text = {};
};

/// The keywords of an option struct, in the order in which they take effect.
template <class Options>
std::vector<Keyword> keywords_of(Options defaults = {});

/// `options`, changed as `given` says. Throws std::invalid_argument for an unknown name or a value
/// of the wrong type. Making a plan checks the ranges.
template <class Options>
Options from_keywords(const KeywordValues& given, Options options = {});

}  // namespace hopsize::detail
