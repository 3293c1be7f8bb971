#include "gpu/print/expression.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "gpu/print/dialect.hpp"

namespace hopsize::gpu::printing {
namespace {

using ir::Op;

struct Operator {
  std::string_view symbol;
  Precedence precedence;
};

const Operator& find_operator(Op op) {
  static const std::map<Op, Operator> kOperators = {
      {Op::add, {" + ", Precedence::sum}},
      {Op::subtract, {" - ", Precedence::sum}},
      {Op::multiply, {" * ", Precedence::product}},
      {Op::divide, {" / ", Precedence::product}},
      {Op::remainder, {" % ", Precedence::product}},
      {Op::bit_and, {" & ", Precedence::bitwise}},
      {Op::bit_or, {" | ", Precedence::bitwise}},
      {Op::bit_xor, {" ^ ", Precedence::bitwise}},
      {Op::shift_left, {" << ", Precedence::bitwise}},
      {Op::shift_right, {" >> ", Precedence::bitwise}},
      {Op::less, {" < ", Precedence::comparison}},
      {Op::less_equal, {" <= ", Precedence::comparison}},
      {Op::equal, {" == ", Precedence::comparison}},
      {Op::logical_and, {" && ", Precedence::logical}},
      {Op::logical_or, {" || ", Precedence::logical}},
  };
  return kOperators.at(op);
}

std::string enclosed_if(bool needed, const Expression& expression) {
  return needed ? concat({"(", expression.text, ")"}) : expression.text;
}

template <class... Arguments>
std::string digits(Arguments... arguments) {
  std::array<char, 32> text = {};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

std::string literal_text(ir::Type type, std::uint32_t bits) {
  switch (type) {
    case ir::Type::boolean:
      return bits != 0 ? "true" : "false";
    case ir::Type::u32:
      return bits < 0x7fff ? digits(bits) + "u" : concat({"0x", digits(bits, 16), "u"});
    case ir::Type::i32: {
      const auto value = std::bit_cast<std::int32_t>(bits);
      return value == std::numeric_limits<std::int32_t>::min() ? "(-2147483647 - 1)"
                                                               : digits(value);
    }
    default: {
      const auto value = std::bit_cast<float>(bits);
      // The shortest form of the largest float lies above it, which WGSL refuses.
      if (std::abs(value) == std::numeric_limits<float>::max()) {
        return value < 0 ? "-3.4028234e+38f" : "3.4028234e+38f";
      }
      const std::string text = digits(value);
      return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
    }
  }
}

}  // namespace

Expression literal(ir::Type type, std::uint32_t bits) {
  const std::string text = literal_text(type, bits);
  return {text, text[0] == '-' ? Precedence::unary : Precedence::primary, Op::constant};
}

Expression call(std::string_view function, std::span<const Expression> arguments) {
  std::string text = concat({function, "("});
  for (const Expression& argument : arguments) {
    text += concat({&argument == arguments.data() ? "" : ", ", argument.text});
  }
  return {text + ")"};
}

Expression infix(Op op, const Expression& left, const Expression& right) {
  const auto& [symbol, precedence] = find_operator(op);
  // WGSL ranks no bit operator against any other operator, nor && against ||.
  const Precedence loosest_bare = precedence == Precedence::bitwise ? Precedence::unary
                                  : precedence == Precedence::logical
                                      ? Precedence::comparison
                                      : static_cast<Precedence>(static_cast<int>(precedence) - 1);
  const bool arithmetic = precedence <= Precedence::sum;
  const bool chains = op != Op::shift_left && op != Op::shift_right &&
                      precedence != Precedence::comparison &&
                      (arithmetic ? left.precedence == precedence : left.op == op);
  return {concat({enclosed_if(left.precedence > loosest_bare && !chains, left), symbol,
                  enclosed_if(right.precedence > loosest_bare, right)}),
          precedence, op};
}

Expression apply_operator(Op op, std::span<const Expression> operands) {
  if (op == Op::negate || op == Op::logical_not) {
    const std::string operand =
        enclosed_if(operands[0].precedence != Precedence::primary, operands[0]);
    return {concat({op == Op::negate ? "-" : "!", operand}), Precedence::unary, op};
  }
  if (op == Op::select) {
    const auto part = [&](int i) {
      return enclosed_if(operands[i].precedence == Precedence::choice, operands[i]);
    };
    return {concat({part(0), " ? ", part(1), " : ", part(2)}), Precedence::choice, op};
  }
  // Ten digits could be the one integer that has no positive counterpart.
  if (const std::string& right = operands[1].text; op == Op::add &&
                                                   operands[1].op == Op::constant &&
                                                   right.starts_with('-') && right.size() <= 10) {
    return infix(Op::subtract, operands[0], {right.substr(1)});
  }
  return infix(op, operands[0], operands[1]);
}

}  // namespace hopsize::gpu::printing
