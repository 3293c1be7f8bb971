#include "options.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"

namespace hopsize::python {
namespace {

/// Whatever is no number or list goes on as its text, which an error can quote.
detail::KeywordValue value_of(nb::handle value) {
  if (std::int64_t integer = 0; nb::isinstance<nb::int_>(value) && nb::try_cast(value, integer)) {
    return integer;
  }
  if (double number = 0; nb::try_cast(value, number)) {
    return number;
  }
  if (nb::isinstance<nb::list>(value)) {
    if (std::vector<double> numbers; nb::try_cast(value, numbers)) {
      return numbers;
    }
    if (detail::Matrix matrix; nb::try_cast(value, matrix)) {
      return matrix;
    }
  }
  return value.is_none() ? "none" : nb::str(value).c_str();
}

/// The axes of each keyword that takes an array, which the package must copy.
nb::dict array_axes() {
  using detail::KeywordType;
  nb::dict axes;
  for (const auto& keywords :
       {detail::keywords_of<AnalysisOptions>(), detail::keywords_of<BandOptions>()}) {
    for (const detail::Keyword& keyword : keywords) {
      if (keyword.type == KeywordType::vector || keyword.type == KeywordType::matrix) {
        axes[nb::cast(keyword.name)] = keyword.type == KeywordType::vector ? 1 : 2;
      }
    }
  }
  return axes;
}

}  // namespace

detail::KeywordValues keyword_values(const nb::dict& keywords) {
  detail::KeywordValues values;
  for (const auto [name, value] : keywords) {
    values.emplace(nb::cast<std::string>(name), value_of(value));
  }
  return values;
}

void bind_options(nb::module_& module) { module.attr("array_axes") = array_axes(); }

}  // namespace hopsize::python
