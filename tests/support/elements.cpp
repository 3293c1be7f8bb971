#include "support/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace hopsize::test {
namespace {

template <class T>
void store(std::byte* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

template <class T>
T load(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

/// An IEEE 754 format of 16 bits.
struct ShortFloat {
  int fraction_bits;

  [[nodiscard]] int infinity() const { return 0x7FFF >> fraction_bits << fraction_bits; }
  [[nodiscard]] int lowest_exponent() const { return 2 - (1 << (14 - fraction_bits)); }

  [[nodiscard]] std::uint16_t encode(double value) const {
    if (std::isnan(value)) {
      return 0x7FFF;
    }
    const double size = std::min(std::abs(value), 1e60);
    const int exponent = std::max(std::ilogb(size), lowest_exponent());
    // The leading one, or a carry out of the fraction, adds itself to the exponent's field.
    const int significand = static_cast<int>(std::rint(std::ldexp(size, fraction_bits - exponent)));
    const int bits = ((exponent - lowest_exponent()) << fraction_bits) + significand;
    return (std::signbit(value) ? 0x8000 : 0) | std::min(bits, infinity());
  }

  [[nodiscard]] double decode(std::uint16_t bits) const {
    const int magnitude = bits & 0x7FFF;
    const int steps = std::max((magnitude >> fraction_bits) - 1, 0);
    double size =
        std::ldexp(magnitude - (steps << fraction_bits), steps + lowest_exponent() - fraction_bits);
    if (magnitude >= infinity()) {
      size = magnitude == infinity() ? HUGE_VAL : std::nan("");
    }
    return bits == magnitude ? size : -size;
  }
};

constexpr ShortFloat kFloat16 = {10};
constexpr ShortFloat kBFloat16 = {7};

}  // namespace

void store_element(std::byte* element, DataType type, Complex value) {
  const double real = value.real();
  switch (type) {
    case DataType::float32:
      return store(element, static_cast<float>(real));
    case DataType::float64:
      return store(element, real);
    case DataType::float16:
      return store(element, kFloat16.encode(real));
    case DataType::bfloat16:
      return store(element, kBFloat16.encode(real));
    case DataType::int16:
      // fmin turns a NaN into the loudest sample.
      return store(element, static_cast<std::int16_t>(
                                std::fmax(std::fmin(std::rint(real * 32768), 32767), -32768)));
    case DataType::complex64:
      return store(element, std::array{static_cast<float>(real), static_cast<float>(value.imag())});
    case DataType::complex128:
      return store(element, std::array{real, value.imag()});
  }
}

Complex load_element(const std::byte* element, DataType type) {
  switch (type) {
    case DataType::float32:
      return load<float>(element);
    case DataType::float64:
      return load<double>(element);
    case DataType::float16:
      return kFloat16.decode(load<std::uint16_t>(element));
    case DataType::bfloat16:
      return kBFloat16.decode(load<std::uint16_t>(element));
    case DataType::int16:
      return load<std::int16_t>(element) / 32768.0;
    case DataType::complex64:
      return {load<float>(element), load<float>(element + sizeof(float))};
    case DataType::complex128:
      break;
  }
  return {load<double>(element), load<double>(element + sizeof(double))};
}

Array rounded(const Array& array, DataType type) {
  return mapped(array, [&](Complex value) {
    std::array<std::byte, sizeof(Complex)> element = {};
    store_element(element.data(), type, value);
    return load_element(element.data(), type);
  });
}

}  // namespace hopsize::test
