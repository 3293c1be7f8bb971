#pragma once

// Both fill `out` from the start of a block, integers scaled to [-1, 1). T is float or double.

#include <span>

#include "io/sample_source.hpp"

namespace hopsize::io {

/// The plain mean of `count` channels from `first` on. FFmpeg's own downmix weights the channels by
/// position and drops the LFE.
template <class T>
void mix_channels(const SampleBlock& block, int first, int count, std::span<T> out);

/// All channels, taking turns.
template <class T>
void interleave_channels(const SampleBlock& block, std::span<T> out);

}  // namespace hopsize::io
