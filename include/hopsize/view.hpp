#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>

#include "hopsize/export.hpp"

namespace hopsize {

/// An Analysis takes int16 as PCM, scaled by 1/32768; Welch, RealFft and to_decibels take it at
/// face value. The 16-bit types are computed in float32.
enum class DataType { float32, float64, float16, bfloat16, int16, complex64, complex128 };

constexpr int size_of(DataType type) {
  switch (type) {
    case DataType::float32:
      return 4;
    case DataType::float64:
    case DataType::complex64:
      return 8;
    case DataType::complex128:
      return 16;
    default:
      return 2;
  }
}

template <class T>
constexpr DataType data_type_of() {
  if constexpr (std::same_as<T, float>) {
    return DataType::float32;
  } else if constexpr (std::same_as<T, double>) {
    return DataType::float64;
  } else if constexpr (std::same_as<T, std::int16_t>) {
    return DataType::int16;
  } else if constexpr (std::same_as<T, std::complex<float>>) {
    return DataType::complex64;
  } else {
    static_assert(std::same_as<T, std::complex<double>>, "name the DataType of this element");
    return DataType::complex128;
  }
}

/// Three axes, slowest first. An array with fewer axes has leading ones: {1, clips, samples}.
using Shape = std::array<std::int64_t, 3>;

constexpr Shape dense_strides(const Shape& shape) { return {shape[1] * shape[2], shape[2], 1}; }

constexpr std::int64_t element_count(const Shape& shape) { return shape[0] * shape[1] * shape[2]; }

/// Where an array lives. Host arrays given to a GPU plan are copied to the device and back.
enum class Memory { host, device };

/// A strided array that someone else owns.
template <class Pointer>
struct BasicView {
  /// A host or CUDA address, or the cl_mem, VkBuffer or WGPUBuffer of the plan's device.
  Pointer data = nullptr;
  DataType type = DataType::float32;
  Shape shape = {};
  /// In elements.
  Shape strides = dense_strides(shape);
  Memory memory = Memory::host;
  /// From `data` to the first element, in bytes.
  std::int64_t byte_offset = 0;

  // NOLINTNEXTLINE(google-explicit-constructor): converts as a pointer converts to const.
  operator BasicView<const void*>() const requires std::same_as<Pointer, void*> {
    return {data, type, shape, strides, memory, byte_offset};
  }
};

using View = BasicView<void*>;
using ConstView = BasicView<const void*>;

namespace detail {
[[noreturn]] HOPSIZE_API void throw_shape_mismatch(const Shape& shape, std::int64_t elements);
}  // namespace detail

/// A span, vector or array as a dense host array of the given shape.
template <std::ranges::contiguous_range Range>
auto view(Range&& values, const Shape& shape) {
  using Element = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
  using Result = std::conditional_t<std::is_const_v<Element>, ConstView, View>;
  if (element_count(shape) != std::ranges::ssize(values)) {
    detail::throw_shape_mismatch(shape, std::ranges::ssize(values));
  }
  return Result{.data = std::ranges::data(values),
                .type = data_type_of<std::remove_const_t<Element>>(),
                .shape = shape};
}

/// A span, vector or array as one row.
template <std::ranges::contiguous_range Range>
auto view(Range&& values) {
  return view(values, {1, 1, std::ranges::ssize(values)});
}

}  // namespace hopsize
