#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/file.hpp"

namespace hopsize::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr char kHostOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

struct TypeFacts {
  std::string_view code;
  std::string_view name;
  std::int64_t bytes;
  /// Of each real number in a value.
  std::int64_t part_bytes;
};

constexpr auto kTypes = std::to_array<TypeFacts>({{"i1", "int8", 1, 1},
                                                  {"u1", "uint8", 1, 1},
                                                  {"i2", "int16", 2, 2},
                                                  {"u2", "uint16", 2, 2},
                                                  {"i4", "int32", 4, 4},
                                                  {"u4", "uint32", 4, 4},
                                                  {"i8", "int64", 8, 8},
                                                  {"u8", "uint64", 8, 8},
                                                  {"f4", "float32", 4, 4},
                                                  {"f8", "float64", 8, 8},
                                                  {"c8", "complex64", 8, 4},
                                                  {"c16", "complex128", 16, 8}});

const TypeFacts& facts(NpyType type) { return kTypes.at(static_cast<std::size_t>(type)); }

std::string tuple(std::span<const std::int64_t> shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  }
  return fmt::format("({}{})", text, shape.size() == 1 ? "," : "");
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

std::string npy_header(NpyType type, std::span<const std::int64_t> shape) {
  constexpr std::size_t kPreambleBytes = 10;
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 kHostOrder, facts(type).code, tuple(shape));
  text.append(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ');
  text += '\n';
  // Version 1.0, and the text's length.
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

bool is_npy(InputFile& file) { return file.peek(0, kMagic.size()) == kMagic; }

NpyReader::NpyReader(InputFile& file) : file_(file) {
  if (!is_npy(file)) {
    throw FileError(file.name(), "is not a .npy array");
  }
  std::string preamble = file.peek(0, 10);
  preamble.resize(10);
  const std::int64_t length =
      static_cast<unsigned char>(preamble[8]) + 256 * static_cast<unsigned char>(preamble[9]);
  const std::int64_t start = preamble[6] == 1 ? 10 : 12;
  offset_ = start + length;
  const std::string header = file.peek(start, length);
  std::string_view extents = value_of(header, "shape");
  std::string_view code = value_of(header, "descr");
  if (std::ssize(header) < length || !extents.starts_with('(') || code.empty()) {
    throw FileError(file.name(), "truncated or damaged .npy header");
  }

  code = code.substr(0, code.find_first_of("'\"", 1));
  const auto* found = std::ranges::find(kTypes, code.substr(1), &TypeFacts::code);
  if (found == kTypes.end()) {
    throw FileError(
        file.name(),
        fmt::format("holds values of type {}, but a signal is float32, float64 or integer, "
                    "and spectra are complex; save x.astype(\"float32\")",
                    code.starts_with('[') ? "record" : code));
  }
  type_ = static_cast<NpyType>(found - kTypes.begin());
  swapped_ = code[0] == (kHostOrder == '<' ? '>' : '<');
  fortran_order_ = value_of(header, "fortran_order").starts_with("True");

  std::int64_t elements = 1;
  extents = extents.substr(0, extents.find(')'));
  for (std::size_t at = 0; (at = extents.find_first_not_of("(, L", at)) < extents.size();) {
    std::int64_t extent = -1;
    at =
        std::from_chars(&extents[at], extents.data() + extents.size(), extent).ptr - extents.data();
    if (extent < 0 || extent > kMaxElements / std::max<std::int64_t>(elements, 1)) {
      throw FileError(file.name(), "damaged .npy header: its shape is impossible");
    }
    shape_.push_back(extent);
    elements *= extent;
  }
  if (shape_.empty() || elements == 0) {
    throw FileError(file.name(), "holds no samples: it is " + description());
  }
  rows_ = elements / shape_.back();
  if (rows_ > 1 && !fortran_order_) {
    file.make_seekable();
  }
  if (const std::int64_t bytes = offset_ + elements * found->bytes;
      file.seekable() && file.size() < bytes) {
    throw FileError(
        file.name(),
        fmt::format("truncated: its header declares {} bytes, but it has {}", bytes, file.size()));
  }
}

std::string NpyReader::description() const {
  return fmt::format("{} of shape {}", facts(type_).name, tuple(shape_));
}

std::span<const char> NpyReader::read(std::int64_t first, std::int64_t count) {
  const TypeFacts& type = facts(type_);
  piece_.resize(rows_ * count * type.bytes);
  // Of what lies together in the file.
  const std::int64_t runs = fortran_order_ ? 1 : rows_;
  const std::int64_t bytes = std::ssize(piece_) / runs;
  for (std::int64_t run = 0; run < runs; ++run) {
    const std::int64_t start = offset_ + (run * shape_.back() + first * rows_ / runs) * type.bytes;
    if (file_.read(start, std::span(piece_).subspan(run * bytes, bytes)) < bytes) {
      throw FileError(file_.name(), fmt::format("truncated after {} bytes", file_.size()));
    }
    file_.release(start + bytes);
  }
  for (auto part = piece_.begin(); swapped_ && part != piece_.end(); part += type.part_bytes) {
    std::reverse(part, part + type.part_bytes);
  }
  return piece_;
}

}  // namespace hopsize::io
