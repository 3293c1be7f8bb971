#pragma once

// NumPy's .npy format.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/output_file.hpp"

namespace hopsize::io {

struct NpyType {
  /// NumPy's letters.
  enum class Kind : char { integer = 'i', unsigned_integer = 'u', real = 'f', complex = 'c' };

  Kind kind = Kind::real;
  int bytes = 0;

  bool operator==(const NpyType&) const = default;
};

/// What precedes the values of an array whose last axis is fastest, or else its first.
std::string npy_header(NpyType type, std::span<const std::int64_t> shape,
                       bool fortran_order = false);

template <class T>
constexpr NpyType kRealNpyType = {NpyType::Kind::real, sizeof(T)};

/// T is float or double.
template <class T>
void write_npy(OutputFile& file, std::span<const std::int64_t> shape,
               const std::vector<T>& values) {
  file.write(npy_header(kRealNpyType<T>, shape));
  file.write(std::as_bytes(std::span(values)));
}

bool is_npy(InputFile& file);

/// Reads an array in pieces along its last axis.
class NpyReader {
 public:
  /// Throws a FileError for a type that is not a plain number, and for an array with no values.
  explicit NpyReader(InputFile& file);

  [[nodiscard]] NpyType type() const { return type_; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  /// "float32 of shape (2, 100)", for messages.
  [[nodiscard]] std::string description() const;
  /// Whether the first axis is the fastest, in the file and in each piece.
  [[nodiscard]] bool fortran_order() const { return fortran_order_; }

  /// The array's [..., first:first + count], dense, valid until the next call. `first` only rises.
  std::span<const char> read(std::int64_t first, std::int64_t count);

 private:
  InputFile& file_;
  NpyType type_;
  std::vector<std::int64_t> shape_;
  bool fortran_order_ = false;
  bool swapped_ = false;
  std::int64_t offset_ = 0;
  std::int64_t rows_ = 1;
  std::vector<char> piece_;
};

}  // namespace hopsize::io
