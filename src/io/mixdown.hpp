#pragma once

#include <vector>

#include "io/ffmpeg.hpp"

namespace hopsize::io {

/// Appends the plain mean of the frame's channels, integers scaled to [-1, 1). FFmpeg's own
/// downmix weights the channels by position and drops the LFE.
void append_mean_of_channels(const AVFrame& frame, std::vector<float>& mono);

}  // namespace hopsize::io
