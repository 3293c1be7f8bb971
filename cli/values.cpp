#include "values.hpp"

#include <charconv>
#include <cmath>

namespace hopsize::cli {
namespace {

template <class T>
std::optional<T> whole_text_as(std::string_view text) {
  T value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<double> parse_numbers(std::string_view name, std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ',')) {
    const auto number = whole_text_as<double>(part);
    detail::require(number.has_value(), name, " holds \"", part,
                    "\", but must be numbers with commas between them, such as 0,200,2000");
    numbers.push_back(number.value_or(0));
  }
  return numbers;
}

detail::KeywordValue parse_single(std::string_view text) {
  if (const auto integer = whole_text_as<std::int64_t>(text)) {
    return *integer;
  }
  if (const auto number = whole_text_as<double>(text)) {
    return *number;
  }
  // Python's spellings; SciPy turns `detrend` off with False.
  return std::string(text == "None" || text == "False" || text == "false" ? "none" : text);
}

}  // namespace

std::int64_t parse_whole_number(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = whole_text_as<std::int64_t>(text);
  detail::require(value && *value >= least && *value <= most, "must be a whole number from ", least,
                  " to ", most);
  return value.value();
}

double parse_number(std::string_view text) {
  const auto value = whole_text_as<double>(text);
  detail::require(value && std::isfinite(*value), "must be a number, such as 80 or 0.97");
  return value.value();
}

void parse(std::string_view text, int& target) {
  const auto value = whole_text_as<int>(text);
  detail::require(value.has_value(), "must be a whole number below 2^31");
  target = value.value();
}

detail::KeywordValues parse_keyword(const detail::Keyword& keyword, std::string_view text) {
  using detail::KeywordType;
  const std::string name(keyword.name);
  if (keyword.type == KeywordType::matrix) {
    detail::Matrix matrix;
    for (const std::string_view row : split(text, ';')) {
      matrix.push_back(parse_numbers(name, row));
    }
    return {{name, matrix}};
  }
  const std::size_t comma = text.find(',');
  const bool is_window_list = keyword.type == KeywordType::window && comma != std::string::npos;
  if (is_window_list && !whole_text_as<double>(text.substr(0, comma))) {
    const std::string shape(text.substr(0, comma));
    if (const auto named = detail::window_named(shape);
        named && !detail::takes_beta(named->shape)) {
      return {{name, shape}, {"window_parameters", parse_numbers(name, text.substr(comma + 1))}};
    }
    return {{name, shape}, {"kaiser_beta", parse_single(text.substr(comma + 1))}};
  }
  if (is_window_list || keyword.type == KeywordType::vector) {
    return {{name, parse_numbers(name, text)}};
  }
  return {{name, parse_single(text)}};
}

}  // namespace hopsize::cli
