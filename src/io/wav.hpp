#pragma once

#include <cstdint>
#include <string>

namespace hopsize::io {

/// What precedes `frames` interleaved float32 samples of each channel. From 4 GiB on it is RF64.
std::string wav_header(int sample_rate, int channels, std::int64_t frames);

}  // namespace hopsize::io
