#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <utility>

#include "io/container.hpp"
#include "io/demuxer.hpp"
#include "io/sources.hpp"
#include "io/timeline.hpp"

namespace hopsize::io {
namespace {

Owned<AVCodecContext> open_codec(const InputFile& file, const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* codec = ffmpeg().avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw file.error("there is no decoder for its {}-bit audio (codec {}, tag {:#x})",
                     stream.codecpar->bits_per_coded_sample, ffmpeg().avcodec_get_name(id),
                     stream.codecpar->codec_tag);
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
    throw file.error("truncated or damaged {} header: {}", codec->name, error_text(status));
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
      : file_(file), demuxer_(file), codec_(open_codec(file, demuxer_.stream())) {}

  [[nodiscard]] double likely_seconds() const override {
    return std::max(static_cast<double>(demuxer_.format().duration) / AV_TIME_BASE, 0.0);
  }

  std::optional<SampleBlock> next(std::int64_t unwanted) override {
    if (has_ended_) {
      return {};
    }
    if (!next_frame(unwanted)) {
      has_ended_ = true;
      return finish();
    }
    const Timeline::Place place = timeline_.place(last_);
    block_.first = place.first;
    block_.count = place.count;
    block_.missing = 0;
    return after_hole(place.hole);
  }

 private:
  /// Fills last_ and the format of block_; false at the end.
  bool next_frame(std::int64_t unwanted) {
    while (true) {
      int status = ffmpeg().avcodec_receive_frame(codec_.get(), frame_.get());
      if (status == AVERROR_EOF) {
        return false;
      }
      if (status >= 0) {
        note_frame();
        return true;
      }
      if (status == AVERROR(EAGAIN)) {
        const bool has_packet = demuxer_.read(*packet_);
        if (has_packet) {
          timeline_.add(*packet_);
          is_steady_ = is_steady_ && is_like_last_frame();
          if (is_steady_ && unwanted >= last_.samples &&
              (can_resume() || unwanted == kAllSamples)) {
            skip_packet();
            return true;
          }
        }
        decode_skipped();
        status = ffmpeg().avcodec_send_packet(codec_.get(), has_packet ? packet_.get() : nullptr);
      }
      if (status < 0) {
        timeline_.lose(*packet_, is_like_last_frame());
        is_steady_ = false;
        first_loss_ = first_loss_.value_or(seconds_);
      }
    }
  }

  void note_frame() {
    const auto format = static_cast<AVSampleFormat>(frame_->format);
    const int channels = channel_count(*frame_);
    const std::size_t planes = ffmpeg().av_sample_fmt_is_planar(format) != 0 ? channels : 1;
    block_ = {.type = sample_type(format, codec_->bits_per_raw_sample),
              .planes = {frame_->extended_data, planes},
              .channels = channels,
              .rate = static_cast<double>(frame_->sample_rate)};
    is_steady_ = frame_->nb_samples == last_.samples && packet_->side_data_elems == 0;
    last_ = {frame_->pts, frame_->nb_samples, frame_->sample_rate};
    last_header_ = header();
  }

  /// The bits of an MP3 or ADTS header that stay the same while the rate and channels do.
  [[nodiscard]] int header() const {
    const std::uint8_t* bytes = packet_->data;
    if (packet_->size < 4) {
      return 0;
    }
    const int rest = is_mp3_ ? (bytes[2] & 0x0C) | (bytes[3] >= 0xC0 ? 1 : 0) : bytes[2];
    return bytes[0] << 16 | bytes[1] << 8 | rest;
  }

  /// Whether the packet is known, without decoding it, to stand for as many samples as the last.
  [[nodiscard]] bool is_like_last_frame() const {
    // Side data and flags tell the decoder to trim.
    return packet_->side_data_elems == 0 && (packet_->flags & ~AV_PKT_FLAG_KEY) == 0 &&
           (is_mp4_aac_ || ((is_mp3_ || is_adts_) && header() == last_header_));
  }

  /// Whether what is decoded after `skip_packet` is exact. AAC's noise, and the dither of an MPEG
  /// decoder that works in integers, depend on every frame before.
  [[nodiscard]] bool can_resume() const { return is_mp3_ && block_.type == SampleType::float32; }

  void skip_packet() {
    last_.pts = packet_->pts;
    skipped_.push_back(std::exchange(packet_, own(ffmpeg().av_packet_alloc())));
    // A frame overlaps two others, whose bits may start 511 bytes back, in frames with room for 58
    // or more. Below 32 kHz it is 255 bytes, in frames with room for as little as 1.
    if (std::ssize(skipped_) > (!can_resume() ? 0 : last_.rate >= 32000 ? 16 : 260)) {
      skipped_.pop_front();
    }
  }

  /// Puts the decoder in the state that it would have had.
  void decode_skipped() {
    for (; !skipped_.empty(); skipped_.pop_front()) {
      ffmpeg().avcodec_send_packet(codec_.get(), skipped_.front().get());
      while (ffmpeg().avcodec_receive_frame(codec_.get(), frame_.get()) >= 0) {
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
      throw file_.error("truncated or damaged: none of its audio can be decoded");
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
  bool is_mp3_ = demuxer_.is_one_of("mp3");
  bool is_adts_ = demuxer_.is_one_of("aac");
  bool is_mp4_aac_ = demuxer_.is_one_of("mov") && codec_->codec_id == AV_CODEC_ID_AAC;
  Timeline::Frame last_;
  int last_header_ = -1;
  /// Whether the last frames were whole and alike, with nothing lost since.
  bool is_steady_ = false;
  std::deque<Owned<AVPacket>> skipped_;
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
