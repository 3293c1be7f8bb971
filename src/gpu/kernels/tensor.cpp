#include "gpu/kernels/tensor.hpp"

namespace hopsize::gpu {
namespace {

using ir::bitcast;

UInt shift_within_word(Int index) { return bitcast<std::uint32_t>((index & 1) * 16); }

}  // namespace

Tensor::Tensor(Builder& builder, const std::string& name, ir::Space space, TensorType type,
               const Limits& limits)
    : type_(type.type), wide_(limits.wide_access), narrow_(limits.narrow_stores) {
  if (size_of(type_) == 2) {
    bits_ =
        builder.binding<std::uint32_t>(name, space, narrow_ ? ir::Element::u16 : ir::Element::u32);
  } else {
    floats_ = builder.binding<float>(name, space);
  }
  offset_ = builder.parameter(name + "_offset");
  for (int axis = 0; axis < 3; ++axis) {
    strides_[axis] = axis == type.unit_axis
                         ? Int(1)
                         : builder.parameter(name + "_stride" + std::to_string(axis));
  }
}

UInt Tensor::load_bits(Int index) const {
  return narrow_ ? bits_[index] : (bits_[index >> 1] >> shift_within_word(index)) & 0xffff;
}

void Tensor::store_bits(Int index, UInt bits) const {
  if (narrow_) {
    bits_.store(index, bits);
    return;
  }
  const UInt shift = shift_within_word(index);
  bits_.store(index >> 1, (bits_[index >> 1] & (UInt(0xffff0000) >> shift)) | (bits << shift));
}

Float Tensor::load(Int index) const {
  switch (type_) {
    case DataType::float16:
      return Float(apply(ir::Op::half_to_float, ir::Type::f32, {load_bits(index).operand()}));
    case DataType::bfloat16:
      return bitcast<float>(load_bits(index) << 16);
    case DataType::int16:
      return ir::convert<float>(bitcast<int>(load_bits(index) << 16)) * 0x1p-31F;
    default:
      return floats_[index];
  }
}

Complex Tensor::load_complex(Int index) const {
  if (type_ != DataType::complex64) {
    return {load(index), 0};
  }
  if (wide_) {
    const std::vector<Float> parts = floats_.load(index * 2, 2);
    return {parts[0], parts[1]};
  }
  return {floats_[index * 2], floats_[index * 2 + 1]};
}

void Tensor::store(Int index, const Complex& value) const {
  if (size_of(type_) == 2) {
    // The conversion has no host version, so a literal passes through a variable.
    const Float x =
        value.re.is_literal() ? bits_.builder->variable("fill", value.re).get() : value.re;
    store_bits(index, narrow_bits(x, type_));
  } else if (type_ != DataType::complex64) {
    floats_.store(index, value.re);
  } else if (wide_) {
    floats_.store(index * 2, std::array{value.re, value.im});
  } else {
    floats_.store(index * 2, value.re);
    floats_.store(index * 2 + 1, value.im);
  }
}

UInt narrow_bits(Float value, DataType type) {
  if (type == DataType::float16) {
    return UInt(apply(ir::Op::float_to_half, ir::Type::u32, {value.operand()}));
  }
  const UInt bits = bitcast<std::uint32_t>(value);
  return select(is_nan(value), UInt(0x7fc0), (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

}  // namespace hopsize::gpu
