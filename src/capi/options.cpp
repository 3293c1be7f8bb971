#include "capi/options.hpp"

#include <cmath>
#include <iomanip>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "capi/boundary.hpp"
#include "plan/checks.hpp"
#include "plan/keywords.hpp"
#include "plan/names.hpp"

namespace hopsize::capi {

using Vector = std::vector<double>;
using Matrix = std::vector<Filter>;
using Value = std::variant<double, std::string, Vector, Matrix>;

}  // namespace hopsize::capi

struct hopsize_options {  // NOLINT(readability-identifier-naming)
  std::map<std::string, hopsize::capi::Value, std::less<>> values;
};

namespace hopsize::capi {
namespace {

using detail::message;
using detail::require;

[[noreturn]] void refuse(const char* name, const Value& value, std::string_view expected) {
  std::string given = std::holds_alternative<Vector>(value) ? "a vector" : "a matrix";
  if (const auto* number = std::get_if<double>(&value)) {
    given = message(std::setprecision(15), *number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    given = message('"', *text, '"');
  }
  throw std::invalid_argument(message(name, " is ", given, "; it must be ", expected));
}

template <class T>
const T& get(const char* name, const Value& value, std::string_view expected) {
  if (!std::holds_alternative<T>(value)) {
    refuse(name, value, expected);
  }
  return std::get<T>(value);
}

int get_integer(const char* name, const Value& value, int lowest, int highest,
                std::string_view expected) {
  const double number = get<double>(name, value, expected);
  if (!(number >= lowest && number <= highest && number == std::trunc(number))) {
    refuse(name, value, expected);
  }
  return static_cast<int>(number);
}

void read(const char* name, const Value& value, int& target) {
  using Range = std::numeric_limits<int>;
  target = get_integer(name, value, Range::min(), Range::max(), "a 32-bit integer");
}

void read(const char* name, const Value& value, bool& target) {
  target = get_integer(name, value, 0, 1, "0 or 1") == 1;
}

void read(const char* name, const Value& value, double& target) {
  target = get<double>(name, value, "a number");
}

void read(const char* name, const Value& value, Vector& target) {
  target = get<Vector>(name, value, "a vector");
}

void read(const char* name, const Value& value, Matrix& target) {
  target = get<Matrix>(name, value, "a matrix");
}

template <class Enum>
requires std::is_enum_v<Enum>
void read(const char* name, const Value& value, Enum& target) {
  target = detail::from_name<Enum>(get<std::string>(name, value, "a string"), name);
}

void read(const char* name, const Value& value, Window& target) {
  target = {};
  if (const auto* values = std::get_if<Vector>(&value)) {
    target.values = *values;
    return;
  }
  std::string_view shape = get<std::string>(name, value, "a string or a vector");
  target.periodic = !shape.ends_with("_symmetric");
  if (!target.periodic || shape.ends_with("_periodic")) {
    shape = shape.substr(0, shape.rfind('_'));
  }
  target.shape = detail::from_name<WindowShape>(shape, name);
}

template <class T>
void read(const char* name, const Value& value, std::optional<T>& target) {
  if (const auto* text = std::get_if<std::string>(&value); text && *text == "none") {
    target.reset();
  } else {
    read(name, value, target.emplace());
  }
}

/// What plan/keywords.hpp asks for.
class Keywords {
 public:
  explicit Keywords(const hopsize_options& given) : given_(given) {}

  template <class T>
  bool take(const char* name, T& target) {
    known_.emplace_back(name);
    const auto found = given_.values.find(name);
    if (found != given_.values.end()) {
      read(name, found->second, target);
    }
    return found != given_.values.end();
  }

  void take(const char* name, Window& window) {
    take<Window>(name, window);
    const bool has_beta = take("kaiser_beta", window.beta);
    require(has_beta == (window.shape == WindowShape::kaiser),
            "kaiser_beta must be set if the window is a Kaiser window, and only then");
  }

  void refuse_the_rest() const {
    for (const auto& [name, value] : given_.values) {
      if (std::ranges::find(known_, name) == known_.end()) {
        require(false, name, " is not an option here; those are: ", detail::joined(known_));
      }
    }
  }

 private:
  const hopsize_options& given_;
  std::vector<std::string_view> known_;
};

template <class Make>
hopsize_status set(hopsize_options* options, const char* name, const Make& make) {
  return guarded([&] {
    const std::string key = HOPSIZE_NOT_NULL(name);
    HOPSIZE_NOT_NULL(options)->values.insert_or_assign(key, make());
  });
}

}  // namespace

template <class Options>
Options read_options(const hopsize_options* given, Options base) {
  return given ? detail::from_keywords(Keywords(*given), std::move(base)) : base;
}

bool has_option(const hopsize_options* given, const char* name) {
  return given && given->values.contains(name);
}

template AnalysisOptions read_options(const hopsize_options*, AnalysisOptions);
template BandOptions read_options(const hopsize_options*, BandOptions);
template Col2ImOptions read_options(const hopsize_options*, Col2ImOptions);
template DecibelOptions read_options(const hopsize_options*, DecibelOptions);
template PeakOptions read_options(const hopsize_options*, PeakOptions);
template SynthesisOptions read_options(const hopsize_options*, SynthesisOptions);
template WelchOptions read_options(const hopsize_options*, WelchOptions);

}  // namespace hopsize::capi

using hopsize::capi::set;
using hopsize::detail::require;

hopsize_status hopsize_options_create(hopsize_options** options) {
  return hopsize::capi::create(options, [] { return hopsize_options{}; });
}

void hopsize_options_destroy(hopsize_options* options) { delete options; }

hopsize_status hopsize_options_set_number(hopsize_options* options, const char* name,
                                          double value) {
  return set(options, name, [&] { return value; });
}

hopsize_status hopsize_options_set_string(hopsize_options* options, const char* name,
                                          const char* value) {
  return set(options, name, [&] { return std::string(HOPSIZE_NOT_NULL(value)); });
}

hopsize_status hopsize_options_set_vector(hopsize_options* options, const char* name,
                                          const double* values, int64_t count) {
  return set(options, name, [&] {
    // The edges of the most bands, which is more than the longest window.
    constexpr int kMost = hopsize::detail::kMaxFilters + 1;
    static_assert(kMost >= hopsize::detail::kMaxFftSize);
    require(count >= 1 && count <= kMost, name, " has ", count, " values; it must have from 1 to ",
            kMost);
    HOPSIZE_NOT_NULL(values);
    return std::vector(values, values + count);
  });
}

hopsize_status hopsize_options_set_matrix(hopsize_options* options, const char* name,
                                          const double* values, int64_t rows, int64_t columns) {
  using hopsize::detail::kMaxFilters;
  using hopsize::detail::kMaxWeights;
  return set(options, name, [&] {
    require(rows >= 1 && rows <= kMaxFilters && columns >= 1 && columns <= kMaxWeights / rows, name,
            " has ", rows, " rows of ", columns, " values; it must have from 1 to ", kMaxFilters,
            " rows, and from 1 to ", kMaxWeights, " values in all");
    const double* row = HOPSIZE_NOT_NULL(values);
    hopsize::capi::Matrix matrix(rows);
    for (hopsize::Filter& filter : matrix) {
      filter.weights.assign(row, row + columns);
      row += columns;
    }
    return matrix;
  });
}
