#pragma once

#include <utility>

#include "hopsize/hopsize.h"
#include "plan/keywords.hpp"

struct hopsize_options {  // NOLINT(readability-identifier-naming)
  hopsize::detail::KeywordValues values;
};

namespace hopsize::capi {

/// `base`, changed as `given` says, which may be null.
template <class Options>
Options read_options(const hopsize_options* given, Options base = {}) {
  return given ? detail::from_keywords(given->values, std::move(base)) : base;
}

}  // namespace hopsize::capi
