#pragma once

#include <vector>

#include "io/sample_source.hpp"

namespace hopsize::io {

/// Appends the plain mean of `count` channels from `first` on, integers scaled to [-1, 1). FFmpeg's
/// own downmix weights the channels by position and drops the LFE. T is float or double.
template <class T>
void append_mean_of_channels(const SampleBlock& block, int first, int count, std::vector<T>& mono);

}  // namespace hopsize::io
