#include "io/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <utility>

namespace hopsize::io {
namespace {

constexpr std::int64_t kHugeBytes = 999'000'000;

/// The end of the Matroska element with a four-byte ID at `offset`, or 0 if it was left open.
std::int64_t element_end(InputFile& file, std::int64_t offset) {
  std::string size = file.peek(offset + 4, 8);
  if (size.size() < 8 || size[0] == 0) {
    return 0;
  }
  // A big-endian number whose leading zeros give its length, and whose first set bit is no digit.
  const int length = std::countl_zero(static_cast<unsigned char>(size[0])) + 1;
  const std::int64_t all_ones = (std::int64_t{1} << (7 * length)) - 1;
  std::reverse(size.begin(), size.begin() + length);
  const std::int64_t value = little_endian(size, 0, length) & all_ones;
  return value == all_ones ? 0 : offset + 4 + length + value;
}

/// A FLAC frame's number follows the first four bytes of its header, coded as in UTF-8.
std::int64_t frame_number(std::string_view header) {
  const auto lead = static_cast<unsigned char>(header[4]);
  const int ones = std::countl_one(lead);
  std::int64_t number = lead & (0x7F >> ones);
  for (const char digit : header.substr(5, std::max(ones - 1, 0))) {
    number = number << 6 | (digit & 0x3F);
  }
  return number;
}

/// Where the first FLAC frame lies. Samples can spell a header, but hardly two that follow on.
std::optional<std::size_t> find_frame(std::string_view bytes) {
  constexpr std::string_view kSync = "\xFF\xF8";
  const std::string_view starts = bytes.substr(0, std::max<std::size_t>(bytes.size(), 4) - 4);
  for (std::size_t at = 0; (at = starts.find(kSync, at)) < starts.size(); ++at) {
    const std::size_t next = starts.find(bytes.substr(at, 3), at + 1);
    if (next < starts.size() &&
        frame_number(bytes.substr(next)) == frame_number(bytes.substr(at)) + 1) {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::int64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count) {
  std::uint64_t value = 0;
  for (std::size_t index = std::min(offset + count, bytes.size()); index > offset; --index) {
    value = value << 8 | static_cast<unsigned char>(bytes[index - 1]);
  }
  return static_cast<std::int64_t>(std::min(value, std::uint64_t{1} << 62));
}

std::int64_t declared_size(InputFile& file) {
  const std::string head = file.peek(0, 24);
  if (head.starts_with("\x1A\x45\xDF\xA3")) {
    const std::int64_t segment = element_end(file, 0);
    return segment == 0 ? 0 : element_end(file, segment);
  }
  // A RIFF's size should leave out its first 8 bytes, but some writers count them.
  return head.starts_with("RIFF")   ? little_endian(head, 4, 4)
         : head.starts_with("riff") ? little_endian(head, 16, 8)
                                    : 0;
}

bool is_placeholder(std::int64_t size) {
  // Writers add or subtract their header, and round to whole samples or pages.
  const auto is_near_multiple = [size](std::int64_t unit, std::int64_t slack) {
    return (size + slack) % unit <= 2 * slack;
  };
  return size == 0 || size >= std::int64_t{1} << 56 ||
         (size >= kHugeBytes &&
          (is_near_multiple(std::int64_t{1} << 31, (1 << 16) + 256) ||
           is_near_multiple(1 << 24, 256) || is_near_multiple(500'000'000, 256)));
}

std::string check_size(InputFile& file, std::int64_t declared) {
  if (is_placeholder(declared) || file.size() >= declared) {
    return "";
  }
  const std::string evidence =
      fmt::format("its header declares {} bytes, but it has {}", declared, file.size());
  if (declared < kHugeBytes && declared < 100 * file.size()) {
    throw truncated(file, evidence);
  }
  return "truncated, unless it was written as a stream: " + evidence;
}

bool is_one_flac_stream(InputFile& file, std::int64_t start, std::int64_t samples,
                        std::int64_t sample_bytes) {
  const std::string head = file.peek(start, 12);
  const std::int64_t frame_samples = little_endian(head, 10, 1) * 256 + little_endian(head, 11, 1);
  const std::int64_t window = std::min<std::int64_t>(3 * frame_samples * sample_bytes, 1 << 20);
  // Closer together near the ends, where a short stream would lie.
  std::set<std::int64_t> offsets;
  for (std::int64_t distance = (file.size() - start) / 2; distance >= 256; distance /= 2) {
    offsets.insert({start + distance, file.size() - distance});
  }
  std::int64_t last = -1;
  for (auto offset = offsets.begin(); offset != offsets.end();) {
    const std::string bytes = file.peek(*offset, window);
    const std::optional<std::size_t> at = find_frame(bytes);
    if (at) {
      const std::int64_t number = frame_number(bytes.substr(*at));
      if (number <= std::exchange(last, number)) {
        return false;
      }
    }
    // No frame counts twice.
    offset = offsets.upper_bound(*offset + static_cast<std::int64_t>(at.value_or(0)));
  }
  return last >= 0 && last * frame_samples < samples;
}

FileError truncated(const InputFile& file, const std::string& evidence) {
  return {file.name(), "truncated: " + evidence + "; `ffmpeg -i IN OUT.wav` saves what is there"};
}

}  // namespace hopsize::io
