#pragma once

// Test input. Every value is exact in float32.

#include <cstdint>
#include <optional>

#include "support/array.hpp"

namespace hopsize::test {

/// Uniform in [-1, 1), and the same on every platform.
Array noise(const Shape& shape, unsigned seed = 1);
Array complex_noise(const Shape& shape, unsigned seed = 1);

/// `cycles` is the frequency over the sample rate.
Samples sine(std::int64_t samples, double cycles, double amplitude = 1);

/// Read speech at 16 kHz, repeated as needed. Each `take` starts at another place.
Samples speech(std::int64_t samples, int take = 0);
/// {1, clips, samples}, each clip another take.
Array speech_clips(int clips, std::int64_t samples);

/// Five minutes of an electrocardiogram at 360 Hz, if the shared recordings are at hand.
std::optional<Samples> ecg();

/// By a power of two, to stay exact.
Samples scaled(Samples samples, double gain);

}  // namespace hopsize::test
