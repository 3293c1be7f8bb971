#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/ffmpeg.hpp"

namespace hopsize::io {

/// Changes the rate of one channel as librosa does: by SoX's resampler at its high quality, to
/// ceil(samples * to / from) samples. T is float or double.
template <class T>
class Resampler {
 public:
  Resampler(int from, int to);

  /// Both append to `out`.
  void push(std::span<const T> samples, std::vector<T>& out);
  void finish(std::vector<T>& out);

 private:
  int convert(const std::uint8_t** input, int count, std::vector<T>& out);
  [[nodiscard]] std::int64_t owed() const;

  int from_;
  int to_;
  Owned<SwrContext> context_;
  std::int64_t taken_ = 0;
  std::int64_t given_ = 0;
};

}  // namespace hopsize::io
