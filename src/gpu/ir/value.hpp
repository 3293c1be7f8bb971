#pragma once

// Typed values of a kernel under construction. Arithmetic on literals happens on the host, and
// zeros and ones fold away, so a builder can write the general case and get the special one.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::ir {

class Builder;

/// A node of `builder`, or a literal if there is none.
struct Operand {
  Builder* builder = nullptr;
  ValueId id = kNoValue;
  Type type = Type::i32;
  std::uint32_t bits = 0;
};

/// At least one operand is not a literal.
Operand apply(Op op, Type type, std::initializer_list<Operand> operands);
void suggest_name(const Operand& operand, std::string_view name);

template <class T>
class Value {
 public:
  static constexpr Type kType = std::same_as<T, bool>    ? Type::boolean
                                : std::same_as<T, int>   ? Type::i32
                                : std::same_as<T, float> ? Type::f32
                                                         : Type::u32;

  // NOLINTNEXTLINE(google-explicit-constructor): literals mix freely with values.
  Value(T literal = T{}) : operand_{.type = kType, .bits = bits_of(literal)} {}
  explicit Value(const Operand& operand) : operand_(operand) {}

  [[nodiscard]] const Operand& operand() const { return operand_; }
  [[nodiscard]] bool is_literal() const { return operand_.builder == nullptr; }
  [[nodiscard]] bool is(T value) const { return is_literal() && literal() == value; }
  [[nodiscard]] T literal() const {
    if constexpr (kType == Type::boolean) {
      return operand_.bits != 0;
    } else {
      return std::bit_cast<T>(operand_.bits);
    }
  }
  /// What the printed kernel calls it, unless it has a name already.
  [[nodiscard]] Value named(std::string_view name) const {
    suggest_name(operand_, name);
    return *this;
  }

  friend Value operator+(Value a, Value b) {
    if (a.is(0) || b.is(0)) {
      return a.is(0) ? b : a;
    }
    return a.is_literal() ? combine(Op::add, b, a, std::plus{})
                          : combine(Op::add, a, b, std::plus{});
  }
  friend Value operator-(Value a, Value b) {
    if (a.is(0) || b.is(0)) {
      return b.is(0) ? a : -b;
    }
    return combine(Op::subtract, a, b, std::minus{});
  }
  friend Value operator-(Value a) {
    return a.is_literal() ? Value(-a.literal()) : Value(apply(Op::negate, kType, {a.operand_}));
  }
  /// A literal zero is structural: it wins over whatever the other factor is at run time.
  friend Value operator*(Value a, Value b) {
    if (a.is(0) || b.is(1)) {
      return a;
    }
    if (b.is(0) || a.is(1)) {
      return b;
    }
    if constexpr (kType == Type::f32) {
      if (b.is(-1)) {
        return -a;
      }
    }
    return combine(Op::multiply, a, b, std::multiplies{});
  }
  friend Value operator/(Value a, Value b) {
    return b.is(1) ? a : combine(Op::divide, a, b, std::divides{});
  }
  friend Value operator%(Value a, Value b) {
    return b.is(1) ? Value() : combine(Op::remainder, a, b, std::modulus{});
  }
  friend Value operator&(Value a, Value b) { return combine(Op::bit_and, a, b, std::bit_and{}); }
  friend Value operator|(Value a, Value b) { return combine(Op::bit_or, a, b, std::bit_or{}); }
  friend Value operator^(Value a, Value b) { return combine(Op::bit_xor, a, b, std::bit_xor{}); }
  friend Value operator<<(Value a, Value b) {
    return combine(Op::shift_left, a, b, [](T x, T y) { return x << y; });
  }
  friend Value operator>>(Value a, Value b) {
    return combine(Op::shift_right, a, b, [](T x, T y) { return x >> y; });
  }

  friend Value<bool> operator<(Value a, Value b) { return combine(Op::less, a, b, std::less{}); }
  friend Value<bool> operator<=(Value a, Value b) {
    return combine(Op::less_equal, a, b, std::less_equal{});
  }
  friend Value<bool> operator>(Value a, Value b) { return b < a; }
  friend Value<bool> operator>=(Value a, Value b) { return b <= a; }
  friend Value<bool> equal(Value a, Value b) { return combine(Op::equal, a, b, std::equal_to{}); }

  friend Value min(Value a, Value b) {
    return combine(Op::min, a, b, [](T x, T y) { return y < x ? y : x; });
  }
  friend Value max(Value a, Value b) {
    return combine(Op::max, a, b, [](T x, T y) { return x < y ? y : x; });
  }

 private:
  static std::uint32_t bits_of(T literal) {
    if constexpr (kType == Type::boolean) {
      return literal ? 1 : 0;
    } else {
      return std::bit_cast<std::uint32_t>(literal);
    }
  }

  template <class OnHost, class Result = std::invoke_result_t<OnHost, T, T>>
  static Value<Result> combine(Op op, Value a, Value b, OnHost on_host) {
    if (a.is_literal() && b.is_literal()) {
      return on_host(a.literal(), b.literal());
    }
    return Value<Result>(apply(op, Value<Result>::kType, {a.operand_, b.operand_}));
  }

  Operand operand_;
};

using Bool = Value<bool>;
using Int = Value<int>;
using UInt = Value<std::uint32_t>;
using Float = Value<float>;

/// These evaluate both sides.
inline Bool operator&&(Bool a, Bool b) {
  if (a.is_literal() || b.is_literal()) {
    return a.is(true) || b.is(false) ? b : a;
  }
  return Bool(apply(Op::logical_and, Type::boolean, {a.operand(), b.operand()}));
}

inline Bool operator||(Bool a, Bool b) {
  if (a.is_literal() || b.is_literal()) {
    return a.is(false) || b.is(true) ? b : a;
  }
  return Bool(apply(Op::logical_or, Type::boolean, {a.operand(), b.operand()}));
}

inline Bool operator!(Bool a) {
  return a.is_literal() ? Bool(!a.literal())
                        : Bool(apply(Op::logical_not, Type::boolean, {a.operand()}));
}

template <class T>
Value<T> select(Bool condition, Value<T> if_true, std::type_identity_t<Value<T>> if_false) {
  if (condition.is_literal()) {
    return condition.literal() ? if_true : if_false;
  }
  return Value<T>(apply(Op::select, Value<T>::kType,
                        {condition.operand(), if_true.operand(), if_false.operand()}));
}

inline Float fma(Float a, Float b, Float c) {
  const bool no_product = a.is(0) || a.is(1) || b.is(0) || b.is(1);
  if (no_product || c.is(0) || (a.is_literal() && b.is_literal())) {
    return c + a * b;
  }
  if (a.is(-1) || b.is(-1)) {
    return c - (a.is(-1) ? b : a);
  }
  return Float(apply(Op::fma, Type::f32, {a.operand(), b.operand(), c.operand()}));
}

template <class To, class From, class OnHost>
Value<To> unary(Op op, Value<From> x, OnHost on_host) {
  return x.is_literal() ? Value<To>(on_host(x.literal()))
                        : Value<To>(apply(op, Value<To>::kType, {x.operand()}));
}

inline Float abs(Float x) { return unary<float>(Op::abs, x, ::fabsf); }
inline Float floor(Float x) { return unary<float>(Op::floor, x, ::floorf); }
/// The hardware may read a subnormal argument of these four as zero.
inline Float sqrt(Float x) { return unary<float>(Op::sqrt, x, ::sqrtf); }
/// A division is exact, and its branch for rare cases keeps later loads from starting early.
inline Float rsqrt(Float x) {
  return unary<float>(Op::rsqrt, x, [](float square) { return 1 / ::sqrtf(square); });
}
inline Float log2(Float x) { return unary<float>(Op::log2, x, ::log2f); }
inline Float exp2(Float x) { return unary<float>(Op::exp2, x, ::exp2f); }

template <class To, class From>
Value<To> convert(Value<From> x) {
  return unary<To>(Op::convert, x, [](From from) { return static_cast<To>(from); });
}

template <class To, class From>
Value<To> bitcast(Value<From> x) {
  return unary<To>(Op::bitcast, x, [](From from) { return std::bit_cast<To>(from); });
}

}  // namespace hopsize::gpu::ir
