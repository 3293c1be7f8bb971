#include "io/audio_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "io/demuxer.hpp"
#include "io/file_error.hpp"
#include "io/mixdown.hpp"
#include "io/resampler.hpp"

namespace hopsize::io {
namespace {

constexpr int kMinSampleRate = 100;
constexpr int kMaxSampleRate = 10'000'000;
constexpr std::size_t kChunkSamples = 1 << 14;

bool is_lossless(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
  return (descriptor->props & AV_CODEC_PROP_LOSSLESS) != 0;
}

Owned<AVCodecContext> open_codec(const std::string& name, const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw FileError(name, fmt::format("FFmpeg has no decoder for its audio (codec {}, tag {:#x})",
                                      avcodec_get_name(id), stream.codecpar->codec_tag));
  }
  Owned<AVCodecContext> context = own(avcodec_alloc_context3(codec));
  int status = avcodec_parameters_to_context(context.get(), stream.codecpar);
  context->pkt_timebase = stream.time_base;
  if (is_lossless(id)) {
    context->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  }
  if (status >= 0) {
    status = avcodec_open2(context.get(), codec, nullptr);
  }
  if (status < 0) {
    throw FileError(
        name, fmt::format("truncated or damaged {} header: {}", codec->name, error_text(status)));
  }
  return context;
}

}  // namespace

class AudioReader::Decoder {
 public:
  Decoder(InputFile& file, int sample_rate)
      : name_(file.name()),
        sample_rate_(sample_rate),
        demuxer_(file),
        codec_(open_codec(name_, demuxer_.stream())) {}

  bool read(std::vector<float>& samples) {
    while (!finished_ && decode_frame()) {
      follow_rate(samples);
      append_mean_of_channels(*frame_, mono_);
      samples_at_rate_ += frame_->nb_samples;
      if (mono_.size() >= kChunkSamples) {
        resample(samples);
        return true;
      }
    }
    if (!std::exchange(finished_, true)) {
      require_whole();
      resample(samples);
      resampler_->finish(samples);
    }
    return false;
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> result;
    if (first_damage_) {
      result.push_back(fmt::format("{}: skipped damaged or truncated audio, first at {:.3f} s",
                                   name_, *first_damage_));
    }
    if (!all_finite_) {
      result.push_back(name_ + ": some samples are NaN or infinite");
    }
    return result;
  }

 private:
  /// Fills frame_; false at the end.
  bool decode_frame() {
    while (true) {
      int status = avcodec_receive_frame(codec_.get(), frame_.get());
      if (status >= 0 || status == AVERROR_EOF) {
        return status >= 0;
      }
      if (status == AVERROR(EAGAIN)) {
        status =
            avcodec_send_packet(codec_.get(), demuxer_.read(*packet_) ? packet_.get() : nullptr);
      }
      if (status < 0 && !first_damage_) {
        first_damage_ = seconds();
      }
    }
  }

  /// Joined MP3 and Ogg streams can change their rate midway.
  void follow_rate(std::vector<float>& samples) {
    const int rate = frame_->sample_rate;
    if (resampler_ && resampler_->input_rate() == rate) {
      return;
    }
    if (rate < kMinSampleRate || rate > kMaxSampleRate) {
      throw FileError(name_, fmt::format("its sample rate is {} Hz, but must be from {} to {} Hz",
                                         rate, kMinSampleRate, kMaxSampleRate));
    }
    if (resampler_) {
      resample(samples);
      resampler_->finish(samples);
    }
    seconds_before_rate_ = seconds();
    samples_at_rate_ = 0;
    resampler_.emplace(rate, sample_rate_);
  }

  void resample(std::vector<float>& samples) {
    all_finite_ = all_finite_ && std::all_of(mono_.begin(), mono_.end(),
                                             [](float sample) { return std::isfinite(sample); });
    resampler_->push(mono_, samples);
    mono_.clear();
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
    return resampler_ ? seconds_before_rate_ +
                            static_cast<double>(samples_at_rate_) / resampler_->input_rate()
                      : 0;
  }

  std::string name_;
  int sample_rate_;
  Demuxer demuxer_;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<AVFrame> frame_ = own(av_frame_alloc());
  /// Decoded, and not yet resampled.
  std::vector<float> mono_;
  std::optional<Resampler> resampler_;
  double seconds_before_rate_ = 0;
  std::int64_t samples_at_rate_ = 0;
  std::optional<double> first_damage_;
  bool all_finite_ = true;
  bool finished_ = false;
};

AudioReader::AudioReader(InputFile& file, int sample_rate)
    : decoder_(std::make_unique<Decoder>(file, sample_rate)) {}

AudioReader::~AudioReader() = default;

bool AudioReader::read(std::vector<float>& samples) { return decoder_->read(samples); }

std::vector<std::string> AudioReader::warnings() const { return decoder_->warnings(); }

}  // namespace hopsize::io
