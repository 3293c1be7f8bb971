#include "io/mixdown.hpp"

#include <cstdint>
#include <span>
#include <stdexcept>

namespace hopsize::io {
namespace {

template <class Sample>
void mix(const AVFrame& frame, float zero, float full_scale, std::span<float> mono) {
  const int channels = channel_count(frame);
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  const std::size_t stride = planar ? 1 : channels;
  for (int channel = 0; channel < channels; ++channel) {
    const Sample* samples =
        reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]) +
        (planar ? 0 : channel);
    for (std::size_t index = 0; index < mono.size(); ++index) {
      mono[index] += static_cast<float>(samples[index * stride]) - zero;
    }
  }
  const float divisor = full_scale * static_cast<float>(channels);
  for (float& sum : mono) {
    sum /= divisor;
  }
}

}  // namespace

void append_mean_of_channels(const AVFrame& frame, std::vector<float>& mono) {
  mono.resize(mono.size() + frame.nb_samples);
  const std::span<float> added = std::span(mono).last(frame.nb_samples);
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
    case AV_SAMPLE_FMT_U8:
      return mix<std::uint8_t>(frame, 0x1p7F, 0x1p7F, added);
    case AV_SAMPLE_FMT_S16:
      return mix<std::int16_t>(frame, 0, 0x1p15F, added);
    case AV_SAMPLE_FMT_S32:
      return mix<std::int32_t>(frame, 0, 0x1p31F, added);
    case AV_SAMPLE_FMT_S64:
      return mix<std::int64_t>(frame, 0, 0x1p63F, added);
    case AV_SAMPLE_FMT_FLT:
      return mix<float>(frame, 0, 1, added);
    case AV_SAMPLE_FMT_DBL:
      return mix<double>(frame, 0, 1, added);
    default:
      throw std::logic_error("FFmpeg decoded to an unknown sample format");
  }
}

}  // namespace hopsize::io
