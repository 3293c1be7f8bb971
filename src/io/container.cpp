#include "io/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "io/file_error.hpp"

namespace hopsize::io {
namespace {

/// Bytes past the end of `bytes` count as zero. The result is small enough to add offsets to.
std::int64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count) {
  std::uint64_t value = 0;
  for (std::size_t index = std::min(offset + count, bytes.size()); index > offset; --index) {
    value = value << 8 | static_cast<unsigned char>(bytes[index - 1]);
  }
  return static_cast<std::int64_t>(std::min(value, std::uint64_t{1} << 62));
}

constexpr int kIntegerTag = 1;
constexpr int kFloatTag = 3;

/// `format` is a WAV's format chunk, here and below.
std::int64_t format_tag(std::string_view format) {
  constexpr int kExtensible = 0xFFFE;
  return little_endian(format, little_endian(format, 0, 2) == kExtensible ? 24 : 0, 2);
}

int integer_sample_bytes(const std::string& name, std::string_view format) {
  const std::int64_t channels = little_endian(format, 2, 2);
  if (format_tag(format) != kIntegerTag || channels == 0) {
    return 0;
  }
  const std::int64_t bits = little_endian(format, 14, 2);
  const std::int64_t bytes = (bits + 7) / 8;
  if (bytes == 0 || (bytes > 4 && bytes != 8)) {
    throw FileError(name, fmt::format("WAV with {}-bit samples cannot be read; integer samples "
                                      "must take 1, 2, 3, 4 or 8 bytes",
                                      bits));
  }
  // Writers disagree on where such samples sit in their slots, and on whether they are integers.
  if (const std::int64_t slot = little_endian(format, 12, 2) / channels; bits == 24 && slot == 4) {
    throw FileError(name,
                    "WAV with 24-bit samples in 4-byte slots is ambiguous; save it as plain "
                    "24-bit or 32-bit");
  }
  return static_cast<int>(bytes);
}

/// Programs that write to a pipe put zero, or about 2 or 4 GiB, where the size belongs.
bool is_placeholder(std::int64_t size) {
  return size == 0 || (size >= 0x7FFF0000 && size <= 0x80000000) ||
         (size >= 0xFFFF0000 && size <= 0xFFFFFFFF);
}

/// DTS and S/PDIF streams pose as 16-bit samples, and FFmpeg tells them by these marks.
bool may_be_compressed(std::string_view samples) {
  constexpr std::array kMarks = {std::string_view("\xFF\x1F\x00\xE8", 4),
                                 std::string_view("\xFE\x7F\x01\x80"),
                                 std::string_view("\x72\xF8\x1F\x4E")};
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return samples.find(mark) != std::string_view::npos; });
}

std::optional<PlainSamples> plain_samples(InputFile& file, std::string_view format,
                                          std::int64_t offset, std::int64_t bytes) {
  const std::int64_t bits = little_endian(format, 14, 2);
  const bool integers = format_tag(format) == kIntegerTag && (bits == 16 || bits == 24);
  const bool floats = format_tag(format) == kFloatTag && bits == 32;
  const int channels = static_cast<int>(little_endian(format, 2, 2));
  const std::int64_t frame_bytes = little_endian(format, 12, 2);
  if (std::endian::native != std::endian::little || !(integers || floats) || channels == 0 ||
      frame_bytes != channels * bits / 8 || bytes < frame_bytes || !file.seekable() ||
      offset + bytes > file.size() || may_be_compressed(file.peek(offset, 1 << 16))) {
    return {};
  }
  const SampleType integer = bits == 16 ? SampleType::int16 : SampleType::int24;
  return PlainSamples{.type = floats ? SampleType::float32 : integer,
                      .channels = channels,
                      .rate = little_endian(format, 4, 4),
                      .frame_bytes = frame_bytes,
                      .offset = offset,
                      .frames = bytes / frame_bytes};
}

ContainerFacts inspect_wav(InputFile& file) {
  ContainerFacts facts;
  std::string format;
  std::optional<std::int64_t> rf64_size;
  for (std::int64_t offset = 12;;) {
    const std::string chunk = file.peek(offset, 8);
    if (chunk.size() < 8) {
      return facts;
    }
    const std::int64_t start = offset + 8;
    std::int64_t size = little_endian(chunk, 4, 4);
    if (chunk.starts_with("fmt ")) {
      format = file.peek(start, 40);
      facts.integer_bytes = format.size() < 16 ? 0 : integer_sample_bytes(file.name(), format);
    } else if (chunk.starts_with("ds64")) {
      rf64_size = little_endian(file.peek(start, 16), 8, 8);
    } else if (chunk.starts_with("data")) {
      size = rf64_size.value_or(size);
      if (size == 0 && file.peek(start, 4) == "LIST") {
        throw FileError(file.name(), "holds no samples");
      }
      const bool overflowed = file.seekable() && file.size() - start - size >= 1LL << 32;
      facts.unsized_wav = overflowed || (rf64_size ? size == 0 : is_placeholder(size));
      if (!facts.unsized_wav) {
        facts.declared_bytes = start + size;
        facts.plain = plain_samples(file, format, start, size);
      }
      return facts;
    }
    offset = start + size + size % 2;
  }
}

/// The end of the Matroska element with a four-byte ID at `offset`, unless it was left open.
std::optional<std::int64_t> element_end(InputFile& file, std::int64_t offset) {
  std::string size = file.peek(offset + 4, 8);
  if (size.size() < 8 || size[0] == 0) {
    return {};
  }
  // A big-endian number whose leading zeros give its length, and whose first set bit is no digit.
  const int length = std::countl_zero(static_cast<unsigned char>(size[0])) + 1;
  const std::int64_t all_ones = (std::int64_t{1} << (7 * length)) - 1;
  std::reverse(size.begin(), size.begin() + length);
  const std::int64_t value = little_endian(size, 0, length) & all_ones;
  return value == all_ones ? std::nullopt : std::optional(offset + 4 + length + value);
}

}  // namespace

ContainerFacts inspect_container(InputFile& file) {
  const std::string head = file.peek(0, 24);
  if (head.empty()) {
    throw FileError(file.name(), "is empty");
  }
  if (head.size() >= 12 && head.substr(8, 4) == "WAVE") {
    if (head.starts_with("RIFX")) {
      throw FileError(file.name(),
                      "big-endian WAV (RIFX) cannot be read; `sox IN -L OUT.wav` converts it");
    }
    return inspect_wav(file);
  }
  if (head.starts_with("RIFF")) {
    const std::int64_t avi_size = little_endian(head, 4, 4);
    return {.declared_bytes = is_placeholder(avi_size) ? 0 : avi_size};
  }
  if (head.starts_with("riff")) {
    const std::int64_t wave64_size = little_endian(head, 16, 8);
    return {.declared_bytes = wave64_size < 1LL << 62 ? wave64_size : 0};
  }
  if (head.starts_with("\x1A\x45\xDF\xA3")) {
    const std::optional<std::int64_t> segment = element_end(file, 0);
    return {.declared_bytes = segment ? element_end(file, *segment) : std::nullopt};
  }
  return {};
}

bool ends_inside_ogg_page(std::string_view tail) {
  constexpr std::size_t kHeaderBytes = 27;
  const std::size_t start = tail.rfind(std::string_view("OggS\0", 5));
  if (start == std::string_view::npos) {
    return false;
  }
  const std::string_view page = tail.substr(start);
  const std::int64_t segments = little_endian(page, kHeaderBytes - 1, 1);
  std::size_t bytes = kHeaderBytes + segments;
  for (std::int64_t segment = 0; segment < segments; ++segment) {
    bytes += little_endian(page, kHeaderBytes + segment, 1);
  }
  return page.size() < bytes;
}

}  // namespace hopsize::io
