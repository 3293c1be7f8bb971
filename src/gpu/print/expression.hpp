#pragma once

// Literals, operators and calls, with only the parentheses that some language needs.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::printing {

/// Tightest first.
enum class Precedence : std::uint8_t {
  primary,
  unary,
  product,
  sum,
  comparison,
  bitwise,
  logical,
  choice
};

struct Expression {
  std::string text;
  Precedence precedence = Precedence::primary;
  /// The outermost operator.
  ir::Op op = ir::Op::result;
};

Expression literal(ir::Type type, std::uint32_t bits);
Expression call(std::string_view function, std::span<const Expression> arguments);
Expression apply_operator(ir::Op op, std::span<const Expression> operands);
Expression infix(ir::Op op, const Expression& left, const Expression& right);

}  // namespace hopsize::gpu::printing
