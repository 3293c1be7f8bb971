#pragma once

#include <memory>

#include "io/container.hpp"
#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// Vorbis or Opus in Ogg; null for anything else. libsndfile gives the same samples, but stops
/// after the first of chained streams, and closes up holes without a word. FFmpeg misjudges where
/// Vorbis ends, and decodes Opus only at 48 kHz.
std::unique_ptr<SampleSource> open_ogg(InputFile& file);

/// For a seekable file.
Flaw flaw_of_ogg_pages(InputFile& file);

}  // namespace hopsize::io
