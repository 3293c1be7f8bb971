#include "io/mixdown.hpp"

#include <type_traits>

namespace hopsize::io {
namespace {

template <class Sample, class T>
void mix(const SampleBlock& block, int first, int count, double full_scale, std::span<T> mono) {
  constexpr T kZero = std::is_same_v<Sample, std::uint8_t> ? 128 : 0;
  const bool planar = std::ssize(block.planes) == block.channels;
  const auto divisor = static_cast<T>(full_scale * count);
  if (!planar && block.channels == 2 && count == 2) {
    // The usual case, with a stride that the compiler can vectorise.
    const auto* pairs = reinterpret_cast<const Sample*>(block.planes[0]) + 2 * block.first;
    for (std::size_t i = 0; i < mono.size(); ++i) {
      const T sum = static_cast<T>(pairs[2 * i]) + static_cast<T>(pairs[2 * i + 1]);
      mono[i] = (sum - 2 * kZero) / divisor;
    }
    return;
  }
  const std::size_t stride = planar ? 1 : block.channels;
  for (int channel = first; channel < first + count; ++channel) {
    const Sample* samples = reinterpret_cast<const Sample*>(block.planes[planar ? channel : 0]) +
                            (planar ? 0 : channel) + block.first * stride;
    for (std::size_t i = 0; i < mono.size(); ++i) {
      mono[i] += static_cast<T>(samples[i * stride]) - kZero;
    }
  }
  for (T& sum : mono) {
    sum /= divisor;
  }
}

}  // namespace

template <class T>
void append_mean_of_channels(const SampleBlock& block, int first, int count, std::vector<T>& mono) {
  mono.resize(mono.size() + block.count);
  const std::span<T> added = std::span(mono).last(block.count);
  switch (block.type) {
    case SampleType::uint8:
      return mix<std::uint8_t>(block, first, count, 0x1p7, added);
    case SampleType::int16:
      return mix<std::int16_t>(block, first, count, 0x1p15, added);
    case SampleType::int24:
    case SampleType::int32:
      return mix<std::int32_t>(block, first, count, 0x1p31, added);
    case SampleType::int64:
      return mix<std::int64_t>(block, first, count, 0x1p63, added);
    case SampleType::float32:
      return mix<float>(block, first, count, 1, added);
    case SampleType::float64:
      return mix<double>(block, first, count, 1, added);
  }
}

template void append_mean_of_channels(const SampleBlock&, int, int, std::vector<float>&);
template void append_mean_of_channels(const SampleBlock&, int, int, std::vector<double>&);

}  // namespace hopsize::io
