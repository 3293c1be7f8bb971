#include "gpu/launch/formula.hpp"

#include <algorithm>
#include <deque>

#include "base/arithmetic.hpp"

namespace hopsize::gpu {
namespace {

bool are_numbers(const Formula& a, const Formula& b) { return a.is_number() && b.is_number(); }

bool is_infix(const Formula& formula) {
  return formula.is_operation() && formula.symbol().size() == 1;
}

bool ends_in_number(const Formula& formula, const char* symbol) {
  return formula.is_operation() && formula.symbol() == symbol && formula.operands()[1].is_number();
}

}  // namespace

struct Formula::Term {
  std::string symbol;
  std::vector<Formula> operands;
};

Formula::Formula(std::string symbol, std::vector<Formula> operands) {
  thread_local std::deque<Term> terms;
  term_ = &terms.emplace_back(Term{std::move(symbol), std::move(operands)});
}

const std::string& Formula::symbol() const { return term_->symbol; }
const std::vector<Formula>& Formula::operands() const { return term_->operands; }

bool Formula::operator==(const Formula& other) const {
  if (is_number() || other.is_number()) {
    return term_ == other.term_ && number_ == other.number_;
  }
  return symbol() == other.symbol() && operands() == other.operands();
}

std::string Formula::text() const {
  if (!is_operation()) {
    return is_number() ? std::to_string(number_) : symbol();
  }
  if (!is_infix(*this)) {
    return symbol() + "(" + operands()[0].text() + ", " + operands()[1].text() + ")";
  }
  const auto enclosed = [](const Formula& x) {
    return is_infix(x) ? '(' + x.text() + ')' : x.text();
  };
  return enclosed(operands()[0]) + " " + symbol() + " " + enclosed(operands()[1]);
}

Formula operator+(const Formula& a, const Formula& b) {
  if (are_numbers(a, b)) {
    return a.number() + b.number();
  }
  if (b.is_number() && b.number() <= 0) {
    return b == 0 ? a : Formula("-", {a, -b.number()});
  }
  return Formula("+", {a, b});
}

Formula operator-(const Formula& a, const Formula& b) {
  return b.is_number() ? a + -b.number() : Formula("-", {a, b});
}

Formula operator*(const Formula& a, const Formula& b) {
  if (a.is_number()) {
    return b.is_number() ? Formula(a.number() * b.number()) : b * a;
  }
  if (ends_in_number(a, "*")) {
    return b.is_number() ? a.operands()[0] * (a.operands()[1] * b)
                         : a.operands()[0] * b * a.operands()[1];
  }
  return b == 1 ? a : Formula("*", {a, b});
}

Formula operator/(const Formula& a, const Formula& b) {
  if (are_numbers(a, b)) {
    return a.number() / b.number();
  }
  if (b.is_number() && ends_in_number(a, "*") && a.operands()[1].number() % b.number() == 0) {
    return a.operands()[0] * (a.operands()[1] / b);
  }
  return b == 1 ? a : Formula("/", {a, b});
}

Formula ceil_div(const Formula& a, const Formula& b) {
  if (are_numbers(a, b)) {
    return detail::ceil_div(a.number(), b.number());
  }
  if (b.is_number() && ends_in_number(a, "*") && a.operands()[1].number() % b.number() == 0) {
    return a / b;
  }
  return b == 1 ? a : Formula("ceil_div", {a, b});
}

Formula min(const Formula& a, const Formula& b) {
  return are_numbers(a, b) ? Formula(std::min(a.number(), b.number())) : Formula("min", {a, b});
}

Formula max(const Formula& a, const Formula& b) {
  if (a.is_operation() && a.symbol() == "max" && a.operands()[1] == b) {
    return a;
  }
  return are_numbers(a, b) ? Formula(std::max(a.number(), b.number())) : Formula("max", {a, b});
}

}  // namespace hopsize::gpu
