#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace hopsize::exporting {

/// An integer that depends on the sizes of a run: a number, a size's name, or an operation on two
/// formulas. No dividend may be negative, so that every host's division rounds alike.
struct Formula {
  std::int64_t number = 0;
  /// The name or the operator; empty for a number.
  std::string symbol;
  std::vector<Formula> operands;

  Formula(std::int64_t value = 0) : number(value) {}
  explicit Formula(std::string symbol, std::vector<Formula> operands = {})
      : symbol(std::move(symbol)), operands(std::move(operands)) {}

  [[nodiscard]] bool is_number() const { return symbol.empty(); }
  [[nodiscard]] bool is_name() const { return !is_number() && operands.empty(); }
  /// As a person would write it.
  [[nodiscard]] std::string text() const;

  bool operator==(const Formula&) const = default;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula ceil_div(const Formula& a, const Formula& b);
Formula min(const Formula& a, const Formula& b);
Formula max(const Formula& a, const Formula& b);

}  // namespace hopsize::exporting
