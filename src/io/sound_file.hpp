#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// WAV, FLAC, AIFF and their kin, by libsndfile. Null for what it cannot read, and for MP3, which
/// it cuts to an estimated length or at a change of rate.
std::unique_ptr<SampleSource> open_sound_file(InputFile& file);

}  // namespace hopsize::io
