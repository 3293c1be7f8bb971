#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hopsize::exporting {

/// Metal source, by SPIRV-Cross. Binding i becomes buffer i, and the parameters the next buffer.
std::string to_metal(const std::vector<std::uint32_t>& spirv, const std::string& entry_point);

}  // namespace hopsize::exporting
