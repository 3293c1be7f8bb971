#include "io/demuxer.hpp"

#include <cstdio>
#include <span>

namespace hopsize::io {
namespace {

constexpr int kBufferBytes = 1 << 16;
constexpr const char* kPlaylists = "concat,dash,hls,imf,rtp,rtsp,sdp";
/// Formats that lose nothing by being read in order. Any other pipe waits in a temporary file.
constexpr const char* kStreamed = "flv,matroska,mpeg,mpegts,nut";

}  // namespace

Demuxer::Demuxer(InputFile& file)
    : file_(file),
      declared_size_(declared_size(file)),
      bytes_(own(
          ffmpeg().avio_alloc_context(static_cast<std::uint8_t*>(ffmpeg().av_malloc(kBufferBytes)),
                                      kBufferBytes, 0, this, read_bytes, nullptr, seek_bytes))) {
  recognize();
  if (!is_one_of(kStreamed)) {
    file_.make_seekable();
  }
  if (file_.seekable()) {
    check_size();
  } else {
    bytes_->seekable = 0;
  }
  Owned<AVFormatContext> unedited;
  if (is_one_of("mov")) {
    unedited = open("ignore_editlist", true);
  }
  format_ = open("ignore_length", is_placeholder(declared_size_));
  choose_stream();
  if (unedited && stream_->index < static_cast<int>(unedited->nb_streams)) {
    unedited_duration_ = unedited->streams[stream_->index]->duration;
  }
  if (edit_list_drops_last_packet()) {
    format_ = open("advanced_editlist", false);
    choose_stream();
  }
}

bool Demuxer::edit_list_drops_last_packet() const {
  constexpr std::int64_t kFrame = 1024;
  const std::int64_t in_last = unedited_duration_ % kFrame;
  return stream_->codecpar->codec_id == AV_CODEC_ID_AAC && in_last > 0 &&
         static_cast<double>(in_last) * av_q2d(stream_->time_base) < kEditListRounding &&
         unedited_duration_ - stream_->duration < 4 * kFrame;
}

int Demuxer::read_bytes(void* self, std::uint8_t* target, int count) {
  auto& demuxer = *static_cast<Demuxer*>(self);
  const std::int64_t read = demuxer.file_.read_in_callback(demuxer.position_, target, count);
  if (read <= 0) {
    return read == 0 ? AVERROR_EOF : AVERROR(EIO);
  }
  demuxer.position_ += read;
  if (demuxer.bytes_->seekable == 0) {
    demuxer.file_.release(demuxer.position_);
  }
  return static_cast<int>(read);
}

std::int64_t Demuxer::seek_bytes(void* self, std::int64_t offset, int whence) {
  auto& demuxer = *static_cast<Demuxer*>(self);
  if (!demuxer.file_.seekable()) {
    return AVERROR(ESPIPE);
  }
  if (whence == AVSEEK_SIZE) {
    return demuxer.file_.size();
  }
  // FFmpeg turns every other seek into one from the start.
  if (whence != SEEK_SET || offset < 0) {
    return AVERROR(EINVAL);
  }
  return demuxer.position_ = offset;
}

void Demuxer::recognize() {
  // By content alone: from a name, FFmpeg would take any bytes for headerless audio.
  const int score = ffmpeg().av_probe_input_buffer2(bytes_.get(), &kind_, "", nullptr, 0, 0);
  file_.throw_kept_failure();
  // A very short MP3 scores no more than noise does, so there the name has to agree.
  const bool likely =
      score >= AVPROBE_SCORE_RETRY ||
      (score > 1 && ffmpeg().av_match_ext(file_.name().c_str(), kind_->extensions) != 0);
  if (likely && is_one_of(kPlaylists)) {
    throw file_.error("is a playlist, not audio; name the audio file itself");
  }
  if (!likely) {
    throw file_.error("is not audio in any format that FFmpeg recognises");
  }
}

Owned<AVFormatContext> Demuxer::open(const char* flag, bool is_set) {
  ffmpeg().avio_seek(bytes_.get(), 0, SEEK_SET);
  AVFormatContext* format = own(ffmpeg().avformat_alloc_context()).release();
  format->pb = bytes_.get();
  // Damage leaves no trace unless an AVI is read by its index, and ADTS frames keep their offsets.
  format->flags |= is_one_of("avi") ? AVFMT_FLAG_SORT_DTS : 0;
  format->flags |= is_one_of("aac") ? AVFMT_FLAG_NOPARSE : 0;
  AVDictionary* options = nullptr;
  // No protocol has this name, so no reference inside a file leads anywhere.
  ffmpeg().av_dict_set(&options, "protocol_whitelist", "none", 0);
  ffmpeg().av_dict_set_int(&options, flag, is_set ? 1 : 0, 0);
  const int status = ffmpeg().avformat_open_input(&format, "", kind_, &options);
  ffmpeg().av_dict_free(&options);
  if (status < 0) {
    fail(status);
  }
  return own(format);
}

void Demuxer::choose_stream() {
  if (const int status = ffmpeg().avformat_find_stream_info(format_.get(), nullptr); status < 0) {
    fail(status);
  }
  stream_ = nullptr;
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
    throw file_.error("has no audio stream");
  }
  stream_->discard = AVDISCARD_DEFAULT;
}

bool Demuxer::read(AVPacket& packet) {
  do {
    ffmpeg().av_packet_unref(&packet);
    const int status = ffmpeg().av_read_frame(format_.get(), &packet);
    if (status == AVERROR_EOF) {
      file_.throw_kept_failure();
      return false;
    }
    if (status < 0) {
      fail(status);
    }
  } while (packet.stream_index != stream_->index || packet.size == 0);
  last_packet_cut_ = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  return true;
}

Flaw Demuxer::flaw() {
  if (is_one_of("ogg")) {
    return flaw_of_ogg_pages(file_);
  }
  return is_one_of("mov") && last_packet_cut_ ? Flaw::cut : Flaw::none;
}

bool Demuxer::has_tag_at(std::int64_t offset) const {
  const std::string mark = file_.peek(offset, 3);
  return mark == "ID3" || mark == "TAG" || mark == "APE";
}

std::string Demuxer::check_size() { return io::check_size(file_, declared_size_); }

bool Demuxer::is_one_of(const char* formats) const {
  return ffmpeg().av_match_list(kind_->name, formats, ',') > 0;
}

void Demuxer::fail(int status) {
  file_.throw_kept_failure();
  throw file_.error("truncated or damaged {} file: {}", is_one_of("mov") ? "mp4" : kind_->name,
                    error_text(status));
}

}  // namespace hopsize::io
