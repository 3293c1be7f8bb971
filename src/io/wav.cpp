#include "io/wav.hpp"

#include <bit>

namespace hopsize::io {
namespace {

static_assert(std::endian::native == std::endian::little, "samples are written as they lie");

std::string number(std::uint64_t value, std::size_t bytes) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

std::string chunk(const char* name, const std::string& body) {
  return name + number(body.size(), 4) + body;
}

}  // namespace

std::string wav_header(int sample_rate, int channels, std::int64_t frames,
                       std::uint64_t sample_bytes) {
  constexpr int kFloatFormat = 3;
  constexpr std::uint64_t kUnknown = 0xffffffff;
  constexpr std::uint64_t kDs64Bytes = 36;
  const std::uint64_t frame_bytes = sample_bytes * channels;
  const std::uint64_t data_bytes = frame_bytes * frames;
  const bool is_large = data_bytes >= kUnknown - 200;
  const std::string chunks =
      chunk("fmt ", number(kFloatFormat, 2) + number(channels, 2) + number(sample_rate, 4) +
                        number(sample_rate * frame_bytes, 4) + number(frame_bytes, 2) +
                        number(8 * sample_bytes, 2) + number(0, 2)) +
      chunk("fact", number(is_large ? kUnknown : frames, 4)) + "data" +
      number(is_large ? kUnknown : data_bytes, 4);
  const std::uint64_t size = 4 + kDs64Bytes + chunks.size() + data_bytes;
  const std::string sizes =
      number(size, 8) + number(data_bytes, 8) + number(frames, 8) + number(0, 4);
  return (is_large ? "RF64" + number(kUnknown, 4) : "RIFF" + number(size, 4)) + "WAVE" +
         chunk(is_large ? "ds64" : "JUNK", sizes) + chunks;
}

}  // namespace hopsize::io
