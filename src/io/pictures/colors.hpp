#pragma once

#include <cstdint>

namespace hopsize::io {

/// 0xRRGGBB.
using Color = std::uint32_t;

/// From near black at 0 through violet and red to pale yellow at 1. Lightness rises evenly, so
/// equal steps look equal, also in grey.
Color heat(double share);

}  // namespace hopsize::io
