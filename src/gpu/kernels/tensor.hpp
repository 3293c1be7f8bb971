#pragma once

#include <array>
#include <compare>
#include <string>

#include "gpu/kernels/math.hpp"
#include "gpu/limits.hpp"
#include "hopsize/view.hpp"

namespace hopsize::gpu {

/// What a kernel is specialized on for one of its arrays.
struct TensorType {
  static constexpr int kAnyStrides = -1;

  DataType type = DataType::float32;
  /// The axis whose stride is known to be 1.
  int unit_axis = 2;

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

/// A binding NAME with three strided axes, which loads and stores float32 whatever it holds.
/// Its parameters are NAME_offset and NAME_stride0 to 2, in elements, but for the unit axis.
class Tensor {
 public:
  /// Storing a 16-bit type needs Limits::narrow_stores.
  Tensor(Builder& builder, const std::string& name, ir::Space space, TensorType type,
         const Limits& limits);

  [[nodiscard]] Int index(Int first, Int second, Int third) const {
    return offset_ + first * strides_[0] + second * strides_[1] + third * strides_[2];
  }

  [[nodiscard]] Float load(Int index) const;
  /// A real type has no imaginary part.
  [[nodiscard]] Complex load_complex(Int index) const;
  void store(Int index, const Complex& value) const;
  void store(Int index, Float value) const { store(index, {value, 0}); }

  /// A 16-bit element as it is stored.
  [[nodiscard]] UInt load_bits(Int index) const;
  /// Without narrow stores this rewrites the whole word, so no other thread may store its other
  /// half in the same launch.
  void store_bits(Int index, UInt bits) const;

 private:
  DataType type_;
  bool wide_;
  bool narrow_;
  Floats floats_;
  ir::Memory<std::uint32_t> bits_;
  Int offset_;
  std::array<Int, 3> strides_;
};

/// Rounds to nearest even.
UInt narrow_bits(Float value, DataType type);

}  // namespace hopsize::gpu
