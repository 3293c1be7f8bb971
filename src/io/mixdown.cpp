#include "io/mixdown.hpp"

#include <array>
#include <type_traits>

namespace hopsize::io {
namespace {

struct Int24 {
  std::array<std::uint8_t, 3> bytes;

  explicit operator float() const {
    return static_cast<float>(bytes[0] + 256 * bytes[1] +
                              65536 * static_cast<std::int8_t>(bytes[2]));
  }
};

template <class Sample>
void mix(const SampleBlock& block, int first, int count, float full_scale, std::span<float> mono) {
  constexpr float kZero = std::is_same_v<Sample, std::uint8_t> ? 128 : 0;
  const bool planar = std::ssize(block.planes) == block.channels;
  const float divisor = full_scale * static_cast<float>(count);
  if (!planar && block.channels == 2 && count == 2) {
    // The usual case, with a stride that the compiler can vectorise.
    const auto* pairs = reinterpret_cast<const Sample*>(block.planes[0]);
    for (std::size_t i = 0; i < mono.size(); ++i) {
      const float sum = static_cast<float>(pairs[2 * i]) + static_cast<float>(pairs[2 * i + 1]);
      mono[i] = (sum - 2 * kZero) / divisor;
    }
    return;
  }
  const std::size_t stride = planar ? 1 : block.channels;
  for (int channel = first; channel < first + count; ++channel) {
    const Sample* samples = reinterpret_cast<const Sample*>(block.planes[planar ? channel : 0]) +
                            (planar ? 0 : channel);
    for (std::size_t i = 0; i < mono.size(); ++i) {
      mono[i] += static_cast<float>(samples[i * stride]) - kZero;
    }
  }
  for (float& sum : mono) {
    sum /= divisor;
  }
}

}  // namespace

void append_mean_of_channels(const SampleBlock& block, int first, int count,
                             std::vector<float>& mono) {
  mono.resize(mono.size() + block.count);
  const std::span<float> added = std::span(mono).last(block.count);
  switch (block.type) {
    case SampleType::uint8:
      return mix<std::uint8_t>(block, first, count, 0x1p7F, added);
    case SampleType::int16:
      return mix<std::int16_t>(block, first, count, 0x1p15F, added);
    case SampleType::int24:
      return mix<Int24>(block, first, count, 0x1p23F, added);
    case SampleType::int32:
      return mix<std::int32_t>(block, first, count, 0x1p31F, added);
    case SampleType::int64:
      return mix<std::int64_t>(block, first, count, 0x1p63F, added);
    case SampleType::float32:
      return mix<float>(block, first, count, 1, added);
    case SampleType::float64:
      return mix<double>(block, first, count, 1, added);
  }
}

}  // namespace hopsize::io
