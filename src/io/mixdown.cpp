#include "io/mixdown.hpp"

#include <algorithm>
#include <type_traits>

namespace hopsize::io {
namespace {

template <class Sample>
struct Channels {
  const SampleBlock& block;
  std::size_t stride = block.planes.size() == 1 ? block.channels : 1;

  const Sample* operator[](int channel) const {
    const bool is_planar = block.planes.size() > 1;
    return reinterpret_cast<const Sample*>(block.planes[is_planar ? channel : 0]) +
           (is_planar ? 0 : channel) + block.first * stride;
  }
};

template <class Work>
void with_channels(const SampleBlock& block, Work work) {
  switch (block.type) {
    case SampleType::uint8:
      return work(Channels<std::uint8_t>{block});
    case SampleType::int16:
      return work(Channels<std::int16_t>{block});
    case SampleType::int24:
    case SampleType::int32:
      return work(Channels<std::int32_t>{block});
    case SampleType::int64:
      return work(Channels<std::int64_t>{block});
    case SampleType::float32:
      return work(Channels<float>{block});
    case SampleType::float64:
      return work(Channels<double>{block});
  }
}

template <class T, class Sample>
T to_real(Sample sample) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr auto kFullScale = static_cast<T>(std::uint64_t{1} << (8 * sizeof(Sample) - 1));
    return (static_cast<T>(sample) - (std::is_signed_v<Sample> ? 0 : kFullScale)) / kFullScale;
  } else {
    return static_cast<T>(sample);
  }
}

template <class T>
void fill(std::span<T> out, auto value_at) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = value_at(i);
  }
}

}  // namespace

template <class T>
void mix_channels(const SampleBlock& block, int first, int count, std::span<T> out) {
  with_channels(block, [&](auto channels) {
    const auto* one = channels[first];
    const auto mean = []<class Sample>(Sample left, Sample right) {
      // The same value, with one conversion.
      return std::same_as<Sample, std::int16_t> ? static_cast<T>(left + right) / 65536
                                                : (to_real<T>(left) + to_real<T>(right)) / 2;
    };
    // The usual cases take one pass, with strides that the compiler can vectorise.
    if (count == 1 && channels.stride == 1) {
      fill(out, [&](std::size_t i) { return to_real<T>(one[i]); });
    } else if (count == 2 && channels.stride == 1) {
      fill(out, [&, other = channels[first + 1]](std::size_t i) { return mean(one[i], other[i]); });
    } else if (count == 2 && channels.stride == 2) {
      fill(out, [&](std::size_t i) { return mean(one[2 * i], one[2 * i + 1]); });
    } else {
      std::ranges::fill(out, 0);
      for (int channel = first; channel < first + count; ++channel) {
        one = channels[channel];
        fill(out, [&](std::size_t i) { return out[i] + to_real<T>(one[i * channels.stride]); });
      }
      fill(out, [&](std::size_t i) { return out[i] / static_cast<T>(count); });
    }
  });
}

template <class T>
void interleave_channels(const SampleBlock& block, std::span<T> out) {
  with_channels(block, [&](auto channels) {
    if (block.planes.size() == 1) {
      return fill(out, [all = channels[0]](std::size_t i) { return to_real<T>(all[i]); });
    }
    for (int channel = 0; channel < block.channels; ++channel) {
      const auto* sample = channels[channel];
      for (std::size_t at = channel; at < out.size(); at += block.channels) {
        out[at] = to_real<T>(*sample++);
      }
    }
  });
}

template void mix_channels(const SampleBlock&, int, int, std::span<float>);
template void mix_channels(const SampleBlock&, int, int, std::span<double>);
template void interleave_channels(const SampleBlock&, std::span<float>);
template void interleave_channels(const SampleBlock&, std::span<double>);

}  // namespace hopsize::io
