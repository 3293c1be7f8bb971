#include <utility>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::ir {
namespace {

void contract_block(std::vector<Statement>& block, std::vector<Node>& nodes) {
  std::vector<Statement> rewritten;
  const auto negated = [&](ValueId value) {
    nodes.push_back({Op::negate, Type::f32, {value, kNoValue, kNoValue}});
    const auto id = static_cast<ValueId>(nodes.size()) - 1;
    rewritten.push_back({.action = Action::let, .values = {id}});
    return id;
  };
  const auto fused = [&](Node sum) {
    const bool subtracts = sum.op == Op::subtract;
    if (sum.type != Type::f32 || (sum.op != Op::add && !subtracts)) {
      return sum;
    }
    const auto [left, right, unused] = sum.operands;
    if (nodes[left].op == Op::multiply) {
      const auto factors = nodes[left].operands;
      sum.operands = {factors[0], factors[1], subtracts ? negated(right) : right};
      sum.op = Op::fma;
    } else if (nodes[right].op == Op::multiply) {
      const auto factors = nodes[right].operands;
      sum.operands = {subtracts ? negated(factors[0]) : factors[0], factors[1], left};
      sum.op = Op::fma;
    }
    return sum;
  };
  for (Statement& statement : block) {
    contract_block(statement.body, nodes);
    contract_block(statement.otherwise, nodes);
    if (statement.action == Action::let) {
      nodes[statement.values[0]] = fused(nodes[statement.values[0]]);
    }
    rewritten.push_back(std::move(statement));
  }
  block = std::move(rewritten);
}

}  // namespace

Kernel contracted(Kernel kernel) {
  contract_block(kernel.body, kernel.nodes);
  prune(kernel);
  return kernel;
}

}  // namespace hopsize::gpu::ir
