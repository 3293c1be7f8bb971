#pragma once

#include <ogg/ogg.h>

#include <memory>
#include <string_view>
#include <vector>

namespace hopsize::io {

/// Decodes the packets of one Vorbis or Opus stream as libsndfile does, and trims nothing.
class OggCodec {
 public:
  /// Null if the stream that starts with these bytes is of another kind.
  static std::unique_ptr<OggCodec> make(std::string_view first_packet);

  OggCodec() = default;
  OggCodec(const OggCodec&) = delete;
  OggCodec& operator=(const OggCodec&) = delete;
  virtual ~OggCodec() = default;

  /// Both return whether the packet was valid. The channels take turns in `samples`.
  virtual bool read_header(ogg_packet& packet) = 0;
  virtual bool decode(ogg_packet& packet, std::vector<float>& samples) = 0;
  /// Stands in for `decode`, and returns only its count of samples; negative for an invalid packet.
  virtual int skip(ogg_packet& packet) = 0;

  /// The most samples in a packet.
  static constexpr int kLongestPacket = 5760;

  /// Whether what is decoded after `skip` is exact.
  bool can_resume = false;
  int headers_left = 0;
  int channels = 0;
  int rate = 0;
  /// The units of a page's position in one sample, and in the encoder's delay.
  int ticks_per_sample = 1;
  int delay_ticks = 0;
};

}  // namespace hopsize::io
