#pragma once

#include "hopsize/hopsize.h"

namespace hopsize::capi {

/// `base`, changed as `given` says, which may be null. A name that Options lacks, or a value of the
/// wrong kind, throws std::invalid_argument. For each of the library's option structs.
template <class Options>
Options read_options(const hopsize_options* given, Options base = {});

bool has_option(const hopsize_options* given, const char* name);

}  // namespace hopsize::capi
