#pragma once

#include <cstdint>
#include <span>

#include "io/output_file.hpp"

namespace hopsize::io {

/// Writes a float32 array, last axis fastest, in NumPy's .npy format.
void write_npy(OutputFile& file, std::span<const std::int64_t> shape,
               std::span<const float> values);

}  // namespace hopsize::io
