#include "values.hpp"

#include <fmt/core.h>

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

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

}  // namespace

std::int64_t parse_whole_number(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = whole_text_as<std::int64_t>(text);
  if (!value || *value < least || *value > most) {
    throw std::invalid_argument(fmt::format("must be a whole number from {} to {}", least, most));
  }
  return *value;
}

double parse_number(std::string_view text) {
  const auto value = whole_text_as<double>(text);
  if (!value || !std::isfinite(*value)) {
    throw std::invalid_argument("must be a number, such as 80 or 0.97");
  }
  return *value;
}

void parse(std::string_view text, std::string& target) { target = text; }

void parse(std::string_view text, int& target) {
  const auto value = whole_text_as<int>(text);
  if (!value) {
    throw std::invalid_argument("must be a whole number below 2^31");
  }
  target = *value;
}

void parse(std::string_view text, double& target) { target = parse_number(text); }

void parse(std::string_view text, std::vector<double>& target) {
  target.clear();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    const auto value = whole_text_as<double>(text.substr(start, end - start));
    if (!value) {
      throw std::invalid_argument("must be numbers with commas between them, such as 0,200,2000");
    }
    target.push_back(*value);
    start = end + 1;
  }
}

void parse(std::string_view text, Window& target) {
  const std::size_t comma = text.find(',');
  std::string_view name = text.substr(0, comma);
  target = {.periodic = remove_suffix(name, "_periodic") || !remove_suffix(name, "_symmetric")};
  parse(name, target.shape);
  const bool has_beta = comma != std::string_view::npos;
  if (has_beta != (target.shape == WindowShape::kaiser)) {
    throw std::invalid_argument("must have a parameter if and only if it is Kaiser's: kaiser,14");
  }
  target.beta = has_beta ? parse_number(text.substr(comma + 1)) : 0;
}

}  // namespace hopsize::cli
