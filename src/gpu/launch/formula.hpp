#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hopsize::gpu {

/// An integer that depends on the sizes of a run. When work runs it is always a number; in an
/// export it may be a size's name, or an operation on two formulas. No dividend may be negative, so
/// that every host's division rounds alike.
class Formula {
 public:
  Formula(std::int64_t value = 0) : number_(value) {}
  explicit Formula(std::string symbol, std::vector<Formula> operands = {});

  [[nodiscard]] bool is_number() const { return term_ == nullptr; }
  [[nodiscard]] bool is_name() const { return !is_number() && operands().empty(); }
  [[nodiscard]] bool is_operation() const { return !is_number() && !is_name(); }

  [[nodiscard]] std::int64_t number() const { return number_; }
  /// Of what is no number: the name or the operator, and the operands.
  [[nodiscard]] const std::string& symbol() const;
  [[nodiscard]] const std::vector<Formula>& operands() const;

  /// As a person would write it.
  [[nodiscard]] std::string text() const;

  bool operator==(const Formula& other) const;

 private:
  struct Term;

  std::int64_t number_ = 0;
  /// Lasts as long as its thread, so that a number costs a launch nothing to copy.
  const Term* term_ = nullptr;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula ceil_div(const Formula& a, const Formula& b);
Formula min(const Formula& a, const Formula& b);
Formula max(const Formula& a, const Formula& b);

}  // namespace hopsize::gpu
