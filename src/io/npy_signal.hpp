#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// [samples] or [channels, samples]. Integers are taken at face value, or else must be int16 PCM.
std::unique_ptr<SampleSource> open_npy_signal(InputFile& file, double rate, bool at_face_value);

}  // namespace hopsize::io
