#include "io/demuxer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

constexpr int kBufferBytes = 1 << 16;
constexpr const char* kPlaylists = "concat,dash,hls,imf,rtp,rtsp,sdp";
/// Formats whose header counts the samples exactly.
constexpr const char* kCountedFormats = "aiff,ape,au,flac,tta,wv";
/// These count the encoder's delay and padding too, which the decoder trims.
constexpr const char* kPaddedFormats = "caf,mov,mp3";
constexpr double kMaxPaddingSamples = 4096;

constexpr const char* kSalvage = "`ffmpeg -i IN OUT.wav` saves what is there";

AVCodecID integer_codec(int bytes) {
  constexpr std::array kCodecs = {AV_CODEC_ID_PCM_U8, AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S24LE,
                                  AV_CODEC_ID_PCM_S32LE};
  return bytes == 8 ? AV_CODEC_ID_PCM_S64LE : kCodecs.at(bytes - 1);
}

}  // namespace

Demuxer::Demuxer(InputFile& file, const ContainerFacts& facts)
    : file_(file),
      facts_(facts),
      bytes_(own(
          ffmpeg().avio_alloc_context(static_cast<std::uint8_t*>(ffmpeg().av_malloc(kBufferBytes)),
                                      kBufferBytes, 0, this, read_bytes, nullptr, seek_bytes))) {
  // Every failure becomes one FileError; FFmpeg's own lines would only surround it.
  ffmpeg().av_log_set_level(AV_LOG_QUIET);
  if (file_.seekable()) {
    require_declared_bytes();
  } else {
    bytes_->seekable = 0;
  }
  recognize();
  open();
  choose_stream();
}

int Demuxer::read_bytes(void* self, std::uint8_t* target, int count) {
  auto& demuxer = *static_cast<Demuxer*>(self);
  try {
    const std::int64_t read = demuxer.file_.read(std::span(reinterpret_cast<char*>(target), count));
    return read == 0 ? AVERROR_EOF : static_cast<int>(read);
  } catch (...) {
    demuxer.read_failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

std::int64_t Demuxer::seek_bytes(void* self, std::int64_t offset, int whence) {
  InputFile& file = static_cast<Demuxer*>(self)->file_;
  if (whence == AVSEEK_SIZE) {
    // Given an error for a pipe's size, FFmpeg would distrust an MP3's own count of frames.
    return file.seekable() ? file.size() : 0;
  }
  if (!file.seekable()) {
    return AVERROR(ESPIPE);
  }
  // FFmpeg turns every other seek into one from the start.
  if (whence != SEEK_SET || offset < 0) {
    return AVERROR(EINVAL);
  }
  file.seek(offset);
  return offset;
}

void Demuxer::recognize() {
  // By content alone: from a name, FFmpeg would take any bytes for headerless audio.
  const int score = ffmpeg().av_probe_input_buffer2(bytes_.get(), &kind_, "", nullptr, 0, 0);
  if (read_failure_) {
    std::rethrow_exception(read_failure_);
  }
  // A very short MP3 scores no more than noise does, so there the name has to agree.
  const bool likely =
      score >= AVPROBE_SCORE_RETRY ||
      (score > 1 && ffmpeg().av_match_ext(file_.name().c_str(), kind_->extensions) != 0);
  if (likely && is_one_of(kPlaylists)) {
    throw FileError(file_.name(), "is a playlist, not audio; name the audio file itself");
  }
  if (!likely) {
    throw FileError(file_.name(), "is not audio in any format that FFmpeg recognises");
  }
}

void Demuxer::open() {
  AVFormatContext* format = own(ffmpeg().avformat_alloc_context()).release();
  format->pb = bytes_.get();
  AVDictionary* options = nullptr;
  // No protocol has this name, so no reference inside a file leads anywhere.
  ffmpeg().av_dict_set(&options, "protocol_whitelist", "none", 0);
  ffmpeg().av_dict_set_int(&options, "ignore_length", facts_.unsized_wav ? 1 : 0, 0);
  const int status = ffmpeg().avformat_open_input(&format, "", kind_, &options);
  ffmpeg().av_dict_free(&options);
  format_.reset(format);
  if (status < 0) {
    fail(status);
  }
}

void Demuxer::choose_stream() {
  // FFmpeg takes 24 valid bits in a 32-bit sample for a kind of float.
  if (facts_.integer_bytes > 2 && format_->nb_streams > 0) {
    format_->streams[0]->codecpar->codec_id = integer_codec(facts_.integer_bytes);
  }
  if (const int status = ffmpeg().avformat_find_stream_info(format_.get(), nullptr); status < 0) {
    fail(status);
  }
  const auto is_default = [](const AVStream* stream) {
    return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
  };
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    stream->discard = AVDISCARD_ALL;
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
        (stream_ == nullptr || (is_default(stream) && !is_default(stream_)))) {
      stream_ = stream;
    }
  }
  if (stream_ == nullptr) {
    throw FileError(file_.name(), "has no audio stream");
  }
  stream_->discard = AVDISCARD_DEFAULT;
}

bool Demuxer::read(AVPacket& packet) {
  do {
    ffmpeg().av_packet_unref(&packet);
    const int status = ffmpeg().av_read_frame(format_.get(), &packet);
    if (status == AVERROR_EOF && !read_failure_) {
      return false;
    }
    if (status < 0) {
      fail(status);
    }
  } while (packet.stream_index != stream_->index || packet.size == 0);
  if (packet.pts != AV_NOPTS_VALUE) {
    end_time_ = std::max(end_time_, av_sat_add64(packet.pts, packet.duration));
  }
  last_packet_cut_ = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  return true;
}

void Demuxer::require_whole(double decoded_seconds) {
  require_declared_bytes();
  if ((is_one_of("ogg") && ends_inside_ogg_page(file_.tail())) ||
      (is_one_of("mov") && last_packet_cut_)) {
    throw FileError(file_.name(),
                    fmt::format("truncated after {:.3f} s; {}", decoded_seconds, kSalvage));
  }
  if (!declares_duration()) {
    return;
  }
  const double tick = av_q2d(stream_->time_base);
  const double declared = static_cast<double>(stream_->duration) * tick;
  const double rate = stream_->codecpar->sample_rate;
  // Timestamps cover the gaps that a video's sound may have.
  const double reached = std::max(decoded_seconds, static_cast<double>(end_time_) * tick);
  if ((counts_samples() && (declared - decoded_seconds) * rate > 0.5) ||
      (is_one_of(kPaddedFormats) && (declared - reached) * rate > kMaxPaddingSamples)) {
    throw FileError(
        file_.name(),
        fmt::format("truncated: its header declares {:.3f} s, but it holds {:.3f} s; {}", declared,
                    decoded_seconds, kSalvage));
  }
}

bool Demuxer::counts_samples() const { return declares_duration() && is_one_of(kCountedFormats); }

bool Demuxer::declares_duration() const {
  // What SoX writes to a pipe for the size of an AIFF's samples.
  constexpr std::int64_t kPlaceholderBytes = 0x7F000000;
  const int block = std::max(stream_->codecpar->block_align, 1);
  return format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
         stream_->duration > 0 &&
         !(is_one_of("aiff") && stream_->duration == kPlaceholderBytes / block);
}

void Demuxer::require_declared_bytes() {
  if (facts_.declared_bytes && file_.size() < *facts_.declared_bytes) {
    throw FileError(file_.name(),
                    fmt::format("truncated: its header declares {} bytes, but it has {}; {}",
                                *facts_.declared_bytes, file_.size(), kSalvage));
  }
}

bool Demuxer::is_one_of(const char* formats) const {
  return ffmpeg().av_match_list(kind_->name, formats, ',') > 0;
}

void Demuxer::fail(int status) {
  if (read_failure_) {
    std::rethrow_exception(read_failure_);
  }
  if (is_one_of("mov") && !file_.seekable()) {
    throw FileError(file_.name(),
                    "this MP4 is truncated, or has its index at the end and cannot be read from a "
                    "pipe; name the file instead");
  }
  if (is_one_of("aiff,w64,wv") && !file_.seekable()) {
    throw FileError(file_.name(),
                    fmt::format("this {} stream is truncated, or of a kind that FFmpeg cannot read "
                                "from a pipe; name a file, or pipe WAV",
                                kind_->name));
  }
  throw FileError(file_.name(),
                  fmt::format("truncated or damaged {} file: {}",
                              is_one_of("mov") ? "mp4" : kind_->name, error_text(status)));
}

}  // namespace hopsize::io
