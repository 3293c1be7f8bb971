#include "io/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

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

FileError truncated(const InputFile& file, const std::string& evidence) {
  return {file.name(), "truncated: " + evidence + "; `ffmpeg -i IN OUT.wav` saves what is there"};
}

}  // namespace hopsize::io
