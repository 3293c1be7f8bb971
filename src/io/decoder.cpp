#include "io/decoder.hpp"

#include <fmt/core.h>

#include "io/demuxer.hpp"
#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

bool is_lossless(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = ffmpeg().avcodec_descriptor_get(codec);
  return (descriptor->props & AV_CODEC_PROP_LOSSLESS) != 0;
}

Owned<AVCodecContext> open_codec(const std::string& name, const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* codec = ffmpeg().avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw FileError(name, fmt::format("FFmpeg has no decoder for its audio (codec {}, tag {:#x})",
                                      ffmpeg().avcodec_get_name(id), stream.codecpar->codec_tag));
  }
  Owned<AVCodecContext> context = own(ffmpeg().avcodec_alloc_context3(codec));
  int status = ffmpeg().avcodec_parameters_to_context(context.get(), stream.codecpar);
  context->pkt_timebase = stream.time_base;
  if (is_lossless(id)) {
    context->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  }
  if (status >= 0) {
    status = ffmpeg().avcodec_open2(context.get(), codec, nullptr);
  }
  if (status < 0) {
    throw FileError(
        name, fmt::format("truncated or damaged {} header: {}", codec->name, error_text(status)));
  }
  return context;
}

SampleType sample_type(AVSampleFormat format) {
  switch (ffmpeg().av_get_packed_sample_fmt(format)) {
    case AV_SAMPLE_FMT_U8:
      return SampleType::uint8;
    case AV_SAMPLE_FMT_S16:
      return SampleType::int16;
    case AV_SAMPLE_FMT_S32:
      return SampleType::int32;
    case AV_SAMPLE_FMT_S64:
      return SampleType::int64;
    case AV_SAMPLE_FMT_FLT:
      return SampleType::float32;
    case AV_SAMPLE_FMT_DBL:
      return SampleType::float64;
    default:
      throw std::logic_error("FFmpeg decoded to an unknown sample format");
  }
}

class Decoder : public SampleSource {
 public:
  Decoder(InputFile& file, const ContainerFacts& facts)
      : name_(file.name()), demuxer_(file, facts), codec_(open_codec(name_, demuxer_.stream())) {}

  std::optional<SampleBlock> next() override {
    if (!decode_frame()) {
      require_whole();
      return {};
    }
    if (frame_->sample_rate != rate_) {
      seconds_before_rate_ = seconds();
      samples_at_rate_ = 0;
      rate_ = frame_->sample_rate;
    }
    samples_at_rate_ += frame_->nb_samples;
    const auto format = static_cast<AVSampleFormat>(frame_->format);
    const int channels = channel_count(*frame_);
    const std::size_t planes = ffmpeg().av_sample_fmt_is_planar(format) != 0 ? channels : 1;
    return SampleBlock{.type = sample_type(format),
                       .planes = {frame_->extended_data, planes},
                       .channels = channels,
                       .count = frame_->nb_samples,
                       .rate = static_cast<double>(rate_)};
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    if (!first_damage_) {
      return {};
    }
    return {fmt::format("{}: skipped damaged or truncated audio, first at {:.3f} s", name_,
                        *first_damage_)};
  }

 private:
  /// Fills frame_; false at the end.
  bool decode_frame() {
    while (true) {
      int status = ffmpeg().avcodec_receive_frame(codec_.get(), frame_.get());
      if (status >= 0 || status == AVERROR_EOF) {
        return status >= 0;
      }
      if (status == AVERROR(EAGAIN)) {
        status = ffmpeg().avcodec_send_packet(codec_.get(),
                                              demuxer_.read(*packet_) ? packet_.get() : nullptr);
      }
      if (status < 0 && !first_damage_) {
        first_damage_ = seconds();
      }
    }
  }

  /// Lossy streams are often joined or recorded off the air, and players skip the seams. A
  /// lossless file promises every sample.
  void require_whole() {
    const bool lossless = is_lossless(codec_->codec_id);
    if (lossless && first_damage_ && *first_damage_ < seconds()) {
      throw FileError(name_, fmt::format("damaged at {:.3f} s", *first_damage_));
    }
    demuxer_.require_whole(seconds());
    if (lossless && demuxer_.counts_samples()) {
      // Every sample is there, so what failed to decode was a tag after them.
      first_damage_.reset();
    }
    if (first_damage_ && (lossless || seconds() == 0)) {
      throw FileError(name_, fmt::format("truncated or damaged at {:.3f} s", *first_damage_));
    }
    if (seconds() == 0) {
      throw FileError(name_, "holds no samples");
    }
  }

  [[nodiscard]] double seconds() const {
    return seconds_before_rate_ + (rate_ > 0 ? static_cast<double>(samples_at_rate_) / rate_ : 0);
  }

  std::string name_;
  Demuxer demuxer_;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = own(ffmpeg().av_packet_alloc());
  Owned<AVFrame> frame_ = own(ffmpeg().av_frame_alloc());
  int rate_ = 0;
  double seconds_before_rate_ = 0;
  std::int64_t samples_at_rate_ = 0;
  std::optional<double> first_damage_;
};

}  // namespace

std::unique_ptr<SampleSource> open_decoder(InputFile& file, const ContainerFacts& facts) {
  return std::make_unique<Decoder>(file, facts);
}

}  // namespace hopsize::io
