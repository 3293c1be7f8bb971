#include "io/npy.hpp"

#include <fmt/core.h>

#include <bit>
#include <string>

namespace hopsize::io {
namespace {

std::string header(std::span<const std::int64_t> shape) {
  constexpr std::size_t kPreambleBytes = 10;
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': (",
                                 std::endian::native == std::endian::little ? '<' : '>');
  for (const std::int64_t extent : shape) {
    text += fmt::format("{}, ", extent);
  }
  text += ")}";
  text.append(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ');
  text += '\n';
  // The magic string, version 1.0, and the text's length.
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace

void write_npy(OutputFile& file, std::span<const std::int64_t> shape,
               std::span<const float> values) {
  const std::string text = header(shape);
  file.write(std::as_bytes(std::span(text)));
  file.write(std::as_bytes(values));
}

}  // namespace hopsize::io
