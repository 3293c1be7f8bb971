#include "io/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "io/container.hpp"

namespace hopsize::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr char kHostOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

constexpr std::array<std::string_view, 12> kTypeCodes = {"i1", "u1", "i2", "u2", "i4", "u4",
                                                         "i8", "u8", "f4", "f8", "c8", "c16"};

std::string name_of(NpyType type) {
  using enum NpyType::Kind;
  const char* kind = type.kind == integer            ? "int"
                     : type.kind == unsigned_integer ? "uint"
                     : type.kind == real             ? "float"
                                                     : "complex";
  return fmt::format("{}{}", kind, 8 * type.bytes);
}

std::string tuple(std::span<const std::int64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

/// The header's text from the value of `key` on, less any opening quote. Empty if there is none.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t found = header.find(key);
  const std::size_t start = found == std::string_view::npos
                                ? found
                                : header.find_first_not_of("'\": ", found + key.size());
  return header.substr(std::min(start, header.size()));
}

}  // namespace

std::string npy_header(NpyType type, std::span<const std::int64_t> shape, bool fortran_order) {
  constexpr std::size_t kPreambleBytes = 10;
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': {}, }}",
                                 kHostOrder, static_cast<char>(type.kind), type.bytes,
                                 fortran_order ? "True" : "False", tuple(shape));
  text.append(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ');
  text += '\n';
  // Version 1.0, and the text's length.
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

bool is_npy(InputFile& file) { return file.peek(0, kMagic.size()) == kMagic; }

NpyReader::NpyReader(InputFile& file) : file_(file) {
  if (!is_npy(file)) {
    throw file.error("is not a .npy array");
  }
  const std::string preamble = file.peek(0, 10);
  const std::int64_t length = little_endian(preamble, 8, 2);
  const std::int64_t start = little_endian(preamble, 6, 1) == 1 ? 10 : 12;
  offset_ = start + length;
  const std::string header = file.peek(start, length);
  std::string_view extents = value_of(header, "shape");
  std::string_view code = value_of(header, "descr");
  if (std::ssize(header) < length || !extents.starts_with('(') || code.empty()) {
    throw file.error("truncated or damaged .npy header");
  }

  code = code.substr(0, code.find_first_of("'\"", 1));
  if (std::ranges::count(kTypeCodes, code.substr(1)) == 0) {
    throw file.error(
        "holds values of type {}, but a signal is float32, float64 or integer, "
        "and spectra are complex; save x.astype(\"float32\")",
        code.starts_with('[') ? "record" : code);
  }
  type_ = {static_cast<NpyType::Kind>(code[1]), std::stoi(std::string(code.substr(2)))};
  swapped_ = code[0] == (kHostOrder == '<' ? '>' : '<');
  fortran_order_ = value_of(header, "fortran_order").starts_with("True");

  std::int64_t elements = 1;
  extents = extents.substr(0, extents.find(')'));
  for (std::size_t at = 0; (at = extents.find_first_not_of("(, L", at)) < extents.size();) {
    std::int64_t extent = -1;
    at =
        std::from_chars(&extents[at], extents.data() + extents.size(), extent).ptr - extents.data();
    if (extent < 0 || extent > kMaxElements / std::max<std::int64_t>(elements, 1)) {
      throw file.error("damaged .npy header: its shape is impossible");
    }
    shape_.push_back(extent);
    elements *= extent;
  }
  if (shape_.empty() || elements == 0) {
    throw file.error("holds no samples: it is {}", description());
  }
  rows_ = elements / shape_.back();
  if (rows_ > 1 && !fortran_order_) {
    file.make_seekable();
  }
  if (const std::int64_t bytes = offset_ + elements * type_.bytes;
      file.seekable() && file.size() < bytes) {
    throw file.error("truncated: its header declares {} bytes, but it has {}", bytes, file.size());
  }
}

std::string NpyReader::description() const {
  return fmt::format("{} of shape {}", name_of(type_), tuple(shape_));
}

std::span<const char> NpyReader::read(std::int64_t first, std::int64_t count) {
  piece_.resize(rows_ * count * type_.bytes);
  // Of what lies together in the file.
  const std::int64_t runs = fortran_order_ ? 1 : rows_;
  const std::int64_t bytes = std::ssize(piece_) / runs;
  for (std::int64_t run = 0; run < runs; ++run) {
    const std::int64_t start = offset_ + (run * shape_.back() + first * rows_ / runs) * type_.bytes;
    if (file_.read(start, std::span(piece_).subspan(run * bytes, bytes)) < bytes) {
      throw file_.error("truncated after {} bytes", file_.size());
    }
    file_.release(start + bytes);
  }
  const int part_bytes = type_.kind == NpyType::Kind::complex ? type_.bytes / 2 : type_.bytes;
  for (auto part = piece_.begin(); swapped_ && part != piece_.end(); part += part_bytes) {
    std::reverse(part, part + part_bytes);
  }
  return piece_;
}

}  // namespace hopsize::io
