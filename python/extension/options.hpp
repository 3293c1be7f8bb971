#pragma once

#include <nanobind/nanobind.h>

#include <utility>

#include "plan/keywords.hpp"

namespace hopsize::python {

detail::KeywordValues keyword_values(const nanobind::dict& keywords);

template <class Options>
Options read_options(const nanobind::dict& keywords, Options base = {}) {
  return detail::from_keywords(keyword_values(keywords), std::move(base));
}

}  // namespace hopsize::python
