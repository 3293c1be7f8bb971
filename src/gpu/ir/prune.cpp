#include <algorithm>
#include <utility>

#include "gpu/ir/kernel.hpp"

namespace hopsize::gpu::ir {
namespace {

/// Walks backwards: every use of a value comes after its definition.
void prune_block(std::vector<Statement>& block, const std::vector<Node>& nodes,
                 std::vector<bool>& used) {
  const auto use = [&](ValueId id) {
    if (id != kNoValue) {
      used[id] = true;
    }
  };
  std::vector<Statement> kept;
  for (; !block.empty(); block.pop_back()) {
    Statement& statement = block.back();
    prune_block(statement.otherwise, nodes, used);
    prune_block(statement.body, nodes, used);
    const Action action = statement.action;
    if (action == Action::let || action == Action::load || action == Action::read) {
      if (std::ranges::none_of(statement.values, [&](ValueId id) -> bool { return used[id]; })) {
        continue;
      }
      std::ranges::for_each(nodes[statement.values[0]].operands, use);
    } else if (action == Action::branch && statement.body.empty() && statement.otherwise.empty()) {
      continue;
    } else {
      std::ranges::for_each(statement.values, use);
    }
    use(statement.operand);
    kept.push_back(std::move(statement));
  }
  std::ranges::reverse(kept);
  block = std::move(kept);
}

}  // namespace

void prune(Kernel& kernel) {
  std::vector<bool> used(kernel.nodes.size());
  prune_block(kernel.body, kernel.nodes, used);
}

}  // namespace hopsize::gpu::ir
