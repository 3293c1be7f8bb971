#pragma once

// The largest options and arrays that are accepted. docs/operations.md lists them for users.

#include <cstdint>

namespace hopsize::detail {

inline constexpr int kMaxFftSize = 1 << 20;
/// Hops, and col2im's strides, paddings and dilated kernels.
inline constexpr int kMaxStep = 1 << 24;
inline constexpr int kMaxKernelSize = 65536;
/// Mels, bands or custom filters.
inline constexpr int kMaxFilters = 65536;
/// The weights of a whole filterbank, or of a DCT.
inline constexpr int kMaxWeights = 1 << 24;
inline constexpr int kMaxFixedFrames = 1 << 24;
inline constexpr int kMaxMinLength = 1 << 28;
/// Of resampling.
inline constexpr int kMaxSampleRate = 10'000'000;
inline constexpr int kMaxRateRatio = 4096;
inline constexpr int kMaxFilterWidth = 256;
/// Of a matrix of cross-spectra, and its channels squared times its transform's size.
inline constexpr int kMaxChannels = 4096;
inline constexpr int kMaxCrossTerms = 1 << 28;
inline constexpr int kMaxStreams = 1 << 20;
/// The elements that the streams of one object keep between pushes.
inline constexpr std::int64_t kMaxHistory = std::int64_t{1} << (sizeof(void*) < 8 ? 26 : 32);
/// Bessel's I0 overflows a double soon after this.
inline constexpr double kMaxKaiserBeta = 700;
/// Real options stay finite in float32.
inline constexpr double kMaxReal = 1e30;
/// The same bound, for powers in decibels.
inline constexpr double kMaxDecibels = 300;
/// An array's elements, and the distance between any two of them, so that no index overflows.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

}  // namespace hopsize::detail
