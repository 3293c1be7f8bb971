#pragma once

// What a row of keywords.cpp does: it reads a given value into its field, or describes the field.

#include <algorithm>
#include <concepts>
#include <iomanip>
#include <optional>
#include <type_traits>
#include <utility>

#include "plan/keywords.hpp"
#include "plan/names.hpp"

namespace hopsize::detail {

class KeywordTable {
 public:
  explicit KeywordTable(const KeywordValues& given) : given_(&given) {}
  explicit KeywordTable(std::vector<Keyword>& listed) : listed_(&listed) {}

  /// Of the rows that follow, in the help.
  void heading(std::string_view title) { heading_ = title; }

  /// False if the keyword was not given.
  template <class T>
  bool row(std::string_view name, T& field, std::string_view help) {
    if (listed_ != nullptr) {
      describe(listed_->emplace_back(Keyword{name, heading_, help}), field);
      return false;
    }
    const auto found = given_->find(name);
    if (found == given_->end()) {
      return false;
    }
    read(*found, field);
    ++taken_;
    return true;
  }

  /// The row that turns an optional step on, or off if it is none. Gives the function that makes
  /// the rows of the step's other fields.
  template <class Step, class T>
  auto step(std::string_view name, std::optional<Step>& step, T Step::*field,
            std::string_view help) {
    if (auto value = step ? std::optional((*step).*field) : std::nullopt; row(name, value, help)) {
      turn(step, value.has_value());
      if (step && value) {
        (*step).*field = *value;
      }
    }
    return rows_of(step, name);
  }

  /// The same for a step that is read as a whole.
  template <class Step>
  auto step(std::string_view name, std::optional<Step>& step, std::string_view help) {
    row(name, step, help);
    return rows_of(step, name);
  }

  [[nodiscard]] bool took_all() const { return taken_ == given_->size(); }

 private:
  using Given = KeywordValues::value_type;

  template <class Step>
  static void turn(std::optional<Step>& step, bool on) {
    step = on ? std::optional(step.value_or(Step{})) : std::nullopt;
  }

  template <class Step>
  auto rows_of(std::optional<Step>& step, std::string_view switch_name) {
    return [this, &step, switch_name](std::string_view name, auto field, std::string_view help) {
      Step unused;
      const bool is_given = row(name, step ? (*step).*field : unused.*field, help);
      require(step || !is_given, name, " would have no effect: set ", switch_name, " too");
    };
  }

  [[noreturn]] static void refuse(const Given& given, std::string_view expected) {
    std::string text = std::holds_alternative<Matrix>(given.second) ? "[[...]]" : "[...]";
    if (const auto* integer = std::get_if<std::int64_t>(&given.second)) {
      text = message(*integer);
    } else if (const auto* number = std::get_if<double>(&given.second)) {
      text = message(std::setprecision(15), *number);
      text += text.find_first_not_of("-0123456789") == std::string::npos ? ".0" : "";
    } else if (const auto* name = std::get_if<std::string>(&given.second)) {
      text = *name == "none" ? "None" : message('"', *name, '"');
    }
    throw std::invalid_argument(message(given.first, "=", text, " must be ", expected));
  }

  template <class T>
  static const T& get(const Given& given, std::string_view expected) {
    if (!std::holds_alternative<T>(given.second)) {
      refuse(given, expected);
    }
    return std::get<T>(given.second);
  }

  static std::string_view text_of(const Given& given) {
    const auto* text = std::get_if<std::string>(&given.second);
    return text != nullptr ? std::string_view(*text) : "";
  }

  template <std::integral T>
  static void read(const Given& given, T& field) {
    const char* expected = std::same_as<T, bool> ? "true or false, or 1 or 0" : "a 32-bit integer";
    const std::int64_t value = get<std::int64_t>(given, expected);
    field = static_cast<T>(value);
    if (field != value) {
      refuse(given, expected);
    }
  }

  static void read(const Given& given, double& field) {
    const auto* integer = std::get_if<std::int64_t>(&given.second);
    field = integer != nullptr ? static_cast<double>(*integer) : get<double>(given, "a number");
  }

  static void read(const Given& given, std::vector<double>& field) {
    if (std::holds_alternative<std::int64_t>(given.second) ||
        std::holds_alternative<double>(given.second)) {
      read(given, (field = {0})[0]);
    } else {
      field = text_of(given) == "none" ? std::vector<double>()
                                       : get<std::vector<double>>(given, "a vector of numbers");
    }
  }

  static void read(const Given& given, std::optional<Standardization>& field) {
    const bool only_mean = text_of(given) == "mean";
    const auto* flag = std::get_if<std::int64_t>(&given.second);
    if (!only_mean && (flag == nullptr || (*flag != 0 && *flag != 1))) {
      refuse(given, "true or false, or 1 or 0, or \"mean\"");
    }
    turn(field, only_mean || *flag == 1);
    if (field) {
      field->divides = !only_mean;
    }
  }

  static void read(const Given& given, std::vector<Filter>& field) {
    field.clear();
    for (const std::vector<double>& weights : get<Matrix>(given, "a matrix")) {
      field.push_back({.weights = weights});
    }
  }

  template <class Enum>
  requires std::is_enum_v<Enum>
  static void read(const Given& given, Enum& field) {
    if (std::ranges::count(kNames<Enum>, text_of(given)) == 0) {
      refuse(given, "one of: " + joined(kNames<Enum>));
    }
    field = from_name<Enum>(text_of(given), given.first);
  }

  static void read(const Given& given, Window& field) {
    if (const auto* values = std::get_if<std::vector<double>>(&given.second)) {
      field = {.values = *values};
    } else if (const std::optional<Window> named = window_named(text_of(given))) {
      field = *named;
    } else {
      refuse(given, "one of: " + joined(kNames<WindowShape>) + "; or an array of its values");
    }
  }

  template <class T>
  static void read(const Given& given, std::optional<T>& field) {
    if (text_of(given) == "none") {
      field.reset();
    } else {
      read(given, field.emplace());
    }
  }

  template <class T>
  static void describe(Keyword& keyword, const T& field) {
    if constexpr (std::is_enum_v<T>) {
      keyword.type = KeywordType::choice;
      keyword.choices = kNames<T>;
      keyword.default_text = name_of(field);
    } else if constexpr (std::same_as<T, Window>) {
      keyword.type = KeywordType::window;
      keyword.choices = kNames<WindowShape>;
      keyword.default_text = name_of(field.shape);
    } else if constexpr (std::same_as<T, std::vector<double>>) {
      keyword.type = KeywordType::vector;
      for (const double value : field) {
        keyword.default_text += message(keyword.default_text.empty() ? "" : ",", value);
      }
    } else if constexpr (std::same_as<T, std::vector<Filter>>) {
      keyword.type = KeywordType::matrix;
    } else {
      keyword.type = std::same_as<T, bool>  ? KeywordType::flag
                     : std::same_as<T, int> ? KeywordType::integer
                                            : KeywordType::number;
      keyword.default_text = message(std::boolalpha, field);
    }
  }

  template <class T>
  static void describe(Keyword& keyword, const std::optional<T>& field) {
    describe(keyword, field.value_or(T{}));
    keyword.is_optional = true;
    keyword.default_text = field ? keyword.default_text : "none";
  }

  static void describe(Keyword& keyword, const std::optional<Standardization>& field) {
    static constexpr auto kOthers = name_list("mean");
    describe(keyword, field.has_value());
    keyword.choices = kOthers;
  }

  const KeywordValues* given_ = nullptr;
  std::vector<Keyword>* listed_ = nullptr;
  std::string_view heading_;
  std::size_t taken_ = 0;
};

}  // namespace hopsize::detail
