#include "io/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>
#include <utility>

#include "io/sample_source.hpp"

namespace hopsize::io {
namespace {

constexpr double kMaxPaddingSamples = 4096;

double start_of(const AVStream& stream) {
  return stream.start_time == AV_NOPTS_VALUE
             ? NAN
             : static_cast<double>(stream.start_time) * av_q2d(stream.time_base);
}

/// Apple's encoders count the samples in a tag: its fourth number.
std::int64_t tagged_samples(const AVFormatContext& format) {
  const AVDictionaryEntry* tag = ffmpeg().av_dict_get(format.metadata, "iTunSMPB", nullptr, 0);
  std::int64_t number = 0;
  std::istringstream text(tag == nullptr ? "" : tag->value);
  return text >> std::hex >> number >> number >> number >> number ? number : 0;
}

}  // namespace

Timeline::Timeline(const Demuxer& demuxer)
    : demuxer_(demuxer),
      stream_(demuxer.stream()),
      is_bare_(demuxer.is_one_of("aac,ac3,eac3,mp3")),
      tagged_samples_(tagged_samples(demuxer.format())) {
  for (const AVStream* other : std::span(demuxer.format().streams, demuxer.format().nb_streams)) {
    const double lead = start_of(stream_) - start_of(*other);
    if (other->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && lead > lead_ &&
        (other->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0) {
      lead_ = lead;
    }
  }
}

void Timeline::add(AVPacket& packet) {
  // Bytes that are no frame are left out, or come as part of the next packet. The MP3 decoder may
  // pass over zeros without complaint.
  if (demuxer_.is_one_of("aac")) {
    skip_damage(next_offset_, packet.pos - next_offset_, 0);
  } else if (is_bare_ && packet.data[0] == 0) {
    skip_damage(packet.pos, packet.size, 1);
  }
  next_offset_ = packet.pos + packet.size;
  packet_ticks_ = packet.duration;
  bytes_ += std::exchange(last_size_, packet.size);
  ++packets_;
  if (packet.pts != AV_NOPTS_VALUE) {
    packet.pts = av_sat_add64(packet.pts, lost_ticks_);
    first_packet_ = first_packet_.value_or(seconds(packet.pts));
    packets_end_ = std::max(packets_end_, seconds(packet.pts) + seconds(packet.duration));
  }
}

void Timeline::lose(const AVPacket& packet, bool is_one_frame) {
  has_lost_ = true;
  if (is_bare_ && !is_one_frame && packet.size > 0 && packet.data[0] != 0) {
    skip_damage(packet.pos, packet.size, 1);
  }
}

void Timeline::skip_damage(std::int64_t offset, std::int64_t bytes, int kept) {
  const double frames =
      bytes_ > 0 ? static_cast<double>(bytes) * (packets_ - 1) / bytes_ - kept : 0;
  if (frames >= 0.5 && offset >= 0 && !demuxer_.has_tag_at(offset)) {
    lost_ticks_ += std::llround(frames) * packet_ticks_;
    has_lost_ = true;
  }
}

Timeline::Place Timeline::place(const Frame& frame) {
  const double rate = frame.rate;
  const double start = frame.pts == AV_NOPTS_VALUE ? frames_end_.value_or(0) : seconds(frame.pts);
  if (!frames_end_) {
    const double first = std::fmax(first_packet_.value_or(start), start_of(stream_));
    frames_end_ = (has_lost_ ? std::min(first, start) : start) - lead_;
    // FFmpeg 5 leaves Matroska's codec delay in, unless the codec is Opus.
    if (demuxer_.is_one_of("matroska") && start < -2 * seconds(1)) {
      delay_left_ = stream_.codecpar->initial_padding;
    }
  }
  Place place = {.hole = start - *frames_end_, .count = frame.samples};
  longest_frame_ = std::max(longest_frame_, frame.samples / rate);
  // Sound is lost in whole packets, but some containers' times are much rougher than that.
  const double rough = demuxer_.is_one_of("asf,rm")
                           ? 0.25
                           : std::clamp(0.75 * longest_frame_, kShortestHoleSeconds, 0.1);
  const double slack = has_lost_ ? std::min(2 * seconds(1), kShortestHoleSeconds) : rough;
  const bool is_timed =
      std::exchange(has_lost_, false) || !(is_bare_ || demuxer_.is_one_of("wav,w64"));
  constexpr double kLongestOverlap = 0.5;
  if (!is_timed || place.hole > slack || place.hole < -kLongestOverlap) {
    frames_end_ = start;
  }
  place.hole = is_timed && place.hole > slack ? place.hole : 0;
  if (const double left = std::round((end() - start) * rate);
      left < frame.samples && left > -kMaxPaddingSamples) {
    place.count = std::max<std::int64_t>(static_cast<std::int64_t>(left), 0);
  }
  *frames_end_ += static_cast<double>(place.count) / rate;
  place.first = std::min(delay_left_, place.count);
  place.count -= place.first;
  delay_left_ -= place.first;
  return place;
}

double Timeline::lost_ending() const {
  // What ends a bare stream is more likely a tag, or a part of a frame.
  if (is_bare_ || !frames_end_) {
    return 0;
  }
  // FFmpeg leaves a damaged cluster for the next one, and after the last reports a clean end.
  // The header's duration may also count the encoder's delay and padding.
  const double slack = std::max(0.1, 3 * longest_frame_);
  if (matroska_end() > std::max(packets_end_, *frames_end_) + slack) {
    return matroska_end() - *frames_end_;
  }
  return has_lost_ ? std::max(std::min(packets_end_, end()) - *frames_end_, 0.0) : 0;
}

double Timeline::matroska_end() const {
  const AVFormatContext& format = demuxer_.format();
  if (!demuxer_.is_one_of("matroska") || !demuxer_.declares_size() ||
      format.duration_estimation_method != AVFMT_DURATION_FROM_STREAM) {
    return 0;
  }
  std::int64_t microseconds = format.nb_streams == 1 ? format.duration : 0;
  if (const auto* tag = ffmpeg().av_dict_get(stream_.metadata, "DURATION", nullptr, 0)) {
    ffmpeg().av_parse_time(&microseconds, tag->value, 1);
  }
  return static_cast<double>(std::min(microseconds, format.duration)) / AV_TIME_BASE;
}

double Timeline::end() const {
  if (demuxer_.unedited_duration() <= 0 || stream_.duration <= 0 || !first_packet_) {
    return HUGE_VAL;
  }
  const double start = std::fmax(start_of(stream_), 0);
  const double rate = stream_.codecpar->sample_rate;
  const double edited = start + seconds(stream_.duration);
  const auto is_padded_end = [&](double time) {
    return time < edited + Demuxer::kEditListRounding &&
           time > edited - 2 * kMaxPaddingSamples / rate;
  };
  const double tagged = start + seconds(tagged_samples_);
  const double unedited = *first_packet_ + seconds(demuxer_.unedited_duration());
  return tagged_samples_ > 0 && is_padded_end(tagged) ? tagged
         : is_padded_end(unedited)                    ? unedited
                                                      : edited;
}

double Timeline::declared_duration() const {
  return demuxer_.format().duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
                 stream_.duration > 0
             ? seconds(stream_.duration)
             : 0;
}

double Timeline::counted_duration() const {
  return demuxer_.is_one_of("aiff,ape,au,flac,tta,wv") ? declared_duration() : 0;
}

std::optional<double> Timeline::unreached_duration(double decoded) const {
  const double rate = stream_.codecpar->sample_rate;
  // These count the encoder's delay and padding too. The length of damage is only an estimate.
  const bool is_short =
      demuxer_.is_one_of("caf,mov,mp3")
          ? declared_duration() - std::max(decoded, packets_end_ + 3 * seconds(lost_ticks_)) >
                kMaxPaddingSamples / rate
          : counted_duration() - decoded > 0.5 / rate;
  return is_short ? std::optional(declared_duration()) : std::nullopt;
}

double Timeline::seconds(std::int64_t ticks) const {
  return static_cast<double>(ticks) * av_q2d(stream_.time_base);
}

}  // namespace hopsize::io
