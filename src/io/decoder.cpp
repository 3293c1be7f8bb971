#include "io/decoder.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/container.hpp"
#include "io/demuxer.hpp"
#include "io/timeline.hpp"

namespace hopsize::io {
namespace {

Owned<AVCodecContext> open_codec(const std::string& name, const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* codec = ffmpeg().avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw FileError(
        name, fmt::format("there is no decoder for its {}-bit audio (codec {}, tag {:#x})",
                          stream.codecpar->bits_per_coded_sample, ffmpeg().avcodec_get_name(id),
                          stream.codecpar->codec_tag));
  }
  Owned<AVCodecContext> context = own(ffmpeg().avcodec_alloc_context3(codec));
  int status = ffmpeg().avcodec_parameters_to_context(context.get(), stream.codecpar);
  context->pkt_timebase = stream.time_base;
  // Lossy decoders are left to mend what they can.
  if ((ffmpeg().avcodec_descriptor_get(id)->props & AV_CODEC_PROP_LOSSLESS) != 0) {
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

SampleType sample_type(AVSampleFormat format, int bits) {
  switch (ffmpeg().av_get_packed_sample_fmt(format)) {
    case AV_SAMPLE_FMT_U8:
      return SampleType::uint8;
    case AV_SAMPLE_FMT_S16:
      return SampleType::int16;
    case AV_SAMPLE_FMT_S32:
      return bits > 0 && bits <= 24 ? SampleType::int24 : SampleType::int32;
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
  explicit Decoder(InputFile& file)
      : file_(file), demuxer_(file), codec_(open_codec(file.name(), demuxer_.stream())) {}

  std::optional<SampleBlock> next() override {
    if (has_ended_) {
      return {};
    }
    if (!decode_frame()) {
      has_ended_ = true;
      return finish();
    }
    const auto format = static_cast<AVSampleFormat>(frame_->format);
    const int channels = channel_count(*frame_);
    const std::size_t planes = ffmpeg().av_sample_fmt_is_planar(format) != 0 ? channels : 1;
    const Timeline::Place place = timeline_.place(*frame_);
    block_ = {.type = sample_type(format, codec_->bits_per_raw_sample),
              .planes = {frame_->extended_data, planes},
              .channels = channels,
              .count = place.count,
              .rate = static_cast<double>(frame_->sample_rate),
              .first = place.first};
    return after_hole(place.hole);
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
        const bool has_packet = demuxer_.read(*packet_);
        if (has_packet) {
          timeline_.add(*packet_);
        }
        status = ffmpeg().avcodec_send_packet(codec_.get(), has_packet ? packet_.get() : nullptr);
      }
      if (status < 0) {
        timeline_.lose(*packet_);
        first_loss_ = first_loss_.value_or(seconds_);
      }
    }
  }

  SampleBlock after_hole(double seconds) {
    if (seconds > kLongestHoleSeconds) {
      warn(fmt::format("its clock leaps by {:.0f} s at {:.3f} s", seconds, seconds_));
    } else {
      block_.missing = std::llround(seconds * block_.rate);
    }
    has_holes_ = has_holes_ || block_.missing > 0;
    seconds_ += static_cast<double>(block_.missing + block_.count) / block_.rate;
    return block_;
  }

  /// The silence for the last packets, if they were lost.
  std::optional<SampleBlock> finish() {
    warn(demuxer_.check_size());
    const Flaw flaw = demuxer_.flaw();
    if (flaw == Flaw::cut) {
      throw truncated(file_, fmt::format("it breaks off after {:.3f} s", seconds_));
    }
    if (const std::optional<double> declared = timeline_.unreached_duration(seconds_)) {
      throw truncated(file_, fmt::format("its header declares {:.3f} s, but it holds {:.3f} s",
                                         *declared, seconds_));
    }
    if (first_loss_ && seconds_ == 0) {
      throw FileError(file_.name(), "truncated or damaged: none of its audio can be decoded");
    }
    // If every sample is there, what failed to decode was a tag after them.
    if (timeline_.counted_duration() > 0) {
      return {};
    }
    block_ = {.type = block_.type, .planes = {}, .channels = block_.channels, .rate = block_.rate};
    after_hole(timeline_.lost_ending());
    if (!has_holes_ && first_loss_) {
      warn(fmt::format("damaged audio of unknown length is missing at {:.3f} s", *first_loss_));
    } else if (!has_holes_ && flaw == Flaw::damaged) {
      warn("damaged audio of unknown length is missing");
    }
    return block_.missing > 0 ? std::optional(block_) : std::nullopt;
  }

  InputFile& file_;
  Demuxer demuxer_;
  Timeline timeline_{demuxer_};
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = own(ffmpeg().av_packet_alloc());
  Owned<AVFrame> frame_ = own(ffmpeg().av_frame_alloc());
  SampleBlock block_;
  double seconds_ = 0;
  std::optional<double> first_loss_;
  bool has_holes_ = false;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<SampleSource> open_decoder(InputFile& file) {
  return std::make_unique<Decoder>(file);
}

}  // namespace hopsize::io
