#pragma once

#include <cstdint>
#include <string>

namespace hopsize::io {

/// What precedes `frames` interleaved float samples of each channel, of 4 or 8 bytes.
/// From 4 GiB on it is RF64, with the same size.
std::string wav_header(int sample_rate, int channels, std::int64_t frames,
                       std::uint64_t sample_bytes);

}  // namespace hopsize::io
