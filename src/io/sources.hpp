#pragma once

// The kinds of source, in the order in which they are tried.

#include <memory>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// [samples] or [channels, samples]. Integers are taken at face value, or else must be int16 PCM.
std::unique_ptr<SampleSource> open_npy_signal(InputFile& file, double rate, bool at_face_value,
                                              bool takes_complex);

/// Vorbis or Opus in Ogg; null for anything else. libsndfile gives the same samples, but stops
/// after the first of chained streams, and closes up holes without a word. FFmpeg misjudges where
/// Vorbis ends, and decodes Opus only at 48 kHz.
std::unique_ptr<SampleSource> open_ogg(InputFile& file);

/// WAV, FLAC, AIFF and their kin, by libsndfile. Null for what it cannot read, and for MP3, which
/// it cuts to an estimated length or at a change of rate.
std::unique_ptr<SampleSource> open_sound_file(InputFile& file);

/// The sound of anything that FFmpeg reads.
std::unique_ptr<SampleSource> open_decoder(InputFile& file);

}  // namespace hopsize::io
