#pragma once

// Samples that lie in a file as they lie in memory, and so need no FFmpeg.

#include <memory>

#include "io/container.hpp"
#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

std::unique_ptr<SampleSource> open_plain_wav(InputFile& file, const PlainSamples& samples);

/// [samples] or [channels, samples]; also [samples, channels] with up to 16 channels.
std::unique_ptr<SampleSource> open_npy_signal(InputFile& file, double rate);

}  // namespace hopsize::io
