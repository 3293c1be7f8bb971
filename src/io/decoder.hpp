#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// The sound of anything that FFmpeg reads.
std::unique_ptr<SampleSource> open_decoder(InputFile& file);

}  // namespace hopsize::io
