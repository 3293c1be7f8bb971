#include "io/ogg_codecs.hpp"

#include <opus_multistream.h>
#include <vorbis/codec.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/container.hpp"
#include "io/decoder_imports.hpp"

namespace hopsize::io {
namespace {

struct VorbisLibrary {
  HOPSIZE_DECODER("vorbis", 0);

  HOPSIZE_FROM_DECODER(vorbis_block_clear);
  HOPSIZE_FROM_DECODER(vorbis_block_init);
  HOPSIZE_FROM_DECODER(vorbis_comment_clear);
  HOPSIZE_FROM_DECODER(vorbis_dsp_clear);
  HOPSIZE_FROM_DECODER(vorbis_info_clear);
  HOPSIZE_FROM_DECODER(vorbis_info_init);
  HOPSIZE_FROM_DECODER(vorbis_packet_blocksize);
  HOPSIZE_FROM_DECODER(vorbis_synthesis);
  HOPSIZE_FROM_DECODER(vorbis_synthesis_blockin);
  HOPSIZE_FROM_DECODER(vorbis_synthesis_headerin);
  HOPSIZE_FROM_DECODER(vorbis_synthesis_init);
  HOPSIZE_FROM_DECODER(vorbis_synthesis_pcmout);
  HOPSIZE_FROM_DECODER(vorbis_synthesis_read);
};

struct OpusLibrary {
  HOPSIZE_DECODER("opus", 0);

  HOPSIZE_FROM_DECODER(opus_multistream_decode_float);
  HOPSIZE_FROM_DECODER(opus_multistream_decoder_create);
  HOPSIZE_FROM_DECODER(opus_multistream_decoder_ctl);
  HOPSIZE_FROM_DECODER(opus_multistream_decoder_destroy);
  HOPSIZE_FROM_DECODER(opus_packet_get_nb_samples);
};

class Vorbis : public OggCodec {
 public:
  Vorbis() {
    can_resume = true;
    headers_left = 3;
    library_.vorbis_info_init(&info_);
  }

  ~Vorbis() override {
    library_.vorbis_block_clear(&block_);
    library_.vorbis_dsp_clear(&state_);
    library_.vorbis_comment_clear(&comment_);
    library_.vorbis_info_clear(&info_);
  }

  bool read_header(ogg_packet& packet) override {
    if (library_.vorbis_synthesis_headerin(&info_, &comment_, &packet) != 0) {
      return false;
    }
    channels = info_.channels;
    rate = static_cast<int>(info_.rate);
    return --headers_left > 0 || (library_.vorbis_synthesis_init(&state_, &info_) == 0 &&
                                  library_.vorbis_block_init(&state_, &block_) == 0);
  }

  bool decode(ogg_packet& packet, std::vector<float>& samples) override {
    if (!skipped_.empty()) {
      // A packet overlaps only the one before it.
      synthesize({.packet = skipped_.data(),
                  .bytes = static_cast<long>(skipped_.size()),
                  .b_o_s = 0,
                  .e_o_s = 0,
                  .granulepos = 0,
                  .packetno = 0});
      library_.vorbis_synthesis_read(&state_, library_.vorbis_synthesis_pcmout(&state_, nullptr));
      skipped_.clear();
    }
    if (!synthesize(packet)) {
      return false;
    }
    window_ = block_.pcmend;
    float** planes = nullptr;
    const int count = library_.vorbis_synthesis_pcmout(&state_, &planes);
    std::size_t at = samples.size();
    samples.resize(at + static_cast<std::size_t>(count) * channels);
    for (int sample = 0; sample < count; ++sample) {
      for (int channel = 0; channel < channels; ++channel) {
        samples[at++] = planes[channel][sample];
      }
    }
    return library_.vorbis_synthesis_read(&state_, count) == 0;
  }

  int skip(ogg_packet& packet) override {
    const auto window = static_cast<int>(library_.vorbis_packet_blocksize(&info_, &packet));
    if (window <= 0) {
      return -1;
    }
    skipped_.assign(packet.packet, packet.packet + packet.bytes);
    return (std::exchange(window_, window) + window) / 4;
  }

 private:
  bool synthesize(ogg_packet packet) {
    // Given a position, libvorbis would trim.
    packet.granulepos = -1;
    return library_.vorbis_synthesis(&block_, &packet) == 0 &&
           library_.vorbis_synthesis_blockin(&state_, &block_) == 0;
  }

  const VorbisLibrary& library_ = detail::loaded<VorbisLibrary>();
  vorbis_info info_ = {};
  vorbis_comment comment_ = {};
  vorbis_dsp_state state_ = {};
  vorbis_block block_ = {};
  /// Both are of the last packet.
  int window_ = 0;
  std::vector<unsigned char> skipped_;
};

class Opus : public OggCodec {
 public:
  Opus() { headers_left = 2; }

  ~Opus() override { library_.opus_multistream_decoder_destroy(decoder_); }

  /// The first is laid out in RFC 7845, section 5.1. The second holds tags.
  bool read_header(ogg_packet& packet) override {
    if (--headers_left == 0) {
      return true;
    }
    const std::string_view head(reinterpret_cast<const char*>(packet.packet), packet.bytes);
    const auto field = [&](int offset, int bytes) {
      return static_cast<int>(little_endian(head, offset, bytes));
    };
    channels = field(9, 1);
    delay_ticks = field(10, 2);
    rate = decoding_rate(field(12, 4));
    ticks_per_sample = kFullRate / rate;
    constexpr int kMatrixFamily = 3;
    const int family = field(18, 1);
    if (family == kMatrixFamily || (family == 0 ? channels > 2 : packet.bytes < 21 + channels)) {
      return false;
    }
    constexpr std::array<unsigned char, 2> kInOrder = {0, 1};
    decoder_ = family == 0
                   ? library_.opus_multistream_decoder_create(rate, channels, 1, channels - 1,
                                                              kInOrder.data(), nullptr)
                   : library_.opus_multistream_decoder_create(
                         rate, channels, field(19, 1), field(20, 1), packet.packet + 21, nullptr);
    const opus_int32 gain = static_cast<std::int16_t>(field(16, 2));
    return decoder_ != nullptr &&
           library_.opus_multistream_decoder_ctl(decoder_, OPUS_SET_GAIN_REQUEST, gain) == OPUS_OK;
  }

  bool decode(ogg_packet& packet, std::vector<float>& samples) override {
    const int most = rate * 120 / 1000;
    room_.resize(static_cast<std::size_t>(most) * channels);
    // Given no bytes, libopus would make up as much sound as there is room for.
    const int count =
        packet.bytes == 0
            ? -1
            : library_.opus_multistream_decode_float(
                  decoder_, packet.packet, static_cast<int>(packet.bytes), room_.data(), most, 0);
    samples.insert(samples.end(), room_.begin(),
                   room_.begin() + std::ptrdiff_t{std::max(count, 0)} * channels);
    return count >= 0;
  }

  int skip(ogg_packet& packet) override {
    return library_.opus_packet_get_nb_samples(packet.packet, static_cast<int>(packet.bytes), rate);
  }

 private:
  static constexpr int kFullRate = 48000;

  /// The lowest that libopus offers and that holds all that was encoded. 0 stands for unknown.
  static int decoding_rate(int original) {
    for (const int offered : {8000, 12000, 16000, 24000}) {
      if (original > 0 && original <= offered) {
        return offered;
      }
    }
    return kFullRate;
  }

  const OpusLibrary& library_ = detail::loaded<OpusLibrary>();
  OpusMSDecoder* decoder_ = nullptr;
  std::vector<float> room_;
};

}  // namespace

std::unique_ptr<OggCodec> OggCodec::make(std::string_view first_packet) {
  if (first_packet.starts_with("\1vorbis")) {
    return std::make_unique<Vorbis>();
  }
  return first_packet.starts_with("OpusHead") ? std::make_unique<Opus>() : nullptr;
}

}  // namespace hopsize::io
