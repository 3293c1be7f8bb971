#pragma once

// The members of a decoder's table of functions. A Linux distribution's decoders are slow to load,
// and each is loaded on first use. A wheel's, and those of other systems, are linked.

#include <string>

#include "base/library.hpp"

#ifdef HOPSIZE_LINKS_DECODERS
#define HOPSIZE_DECODER(stem, major) static_assert(true)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name.
#define HOPSIZE_FROM_DECODER(name) decltype(&::name) name = &::name
#else
/// The headers' major version fixes the layout of their structs.
#define HOPSIZE_DECODER(stem, major)              \
  detail::Library<> library {                     \
    { "lib" stem ".so." + std::to_string(major) } \
  }
#define HOPSIZE_FROM_DECODER(name) HOPSIZE_IMPORT(name)
#endif
