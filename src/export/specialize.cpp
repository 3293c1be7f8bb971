#include "export/specialize.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "gpu/ir/prune.hpp"
#include "gpu/print/usage.hpp"

namespace hopsize::exporting {
namespace {

namespace ir = gpu::ir;
using ir::Action;
using ir::Op;
using ir::Type;
using Block = std::vector<ir::Statement>;

void for_each_statement(Block& block, const std::function<void(ir::Statement&)>& visit) {
  for (ir::Statement& statement : block) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

bool sets_variable(const ir::Statement& statement) {
  return statement.action == Action::declare || statement.action == Action::assign;
}

void substitute(ir::Kernel& kernel, std::span<const Substitute> substitutes) {
  const auto add = [&](ir::Node node) {
    kernel.nodes.push_back(std::move(node));
    return static_cast<ir::ValueId>(kernel.nodes.size()) - 1;
  };
  for (ir::ValueId id = 0, end = static_cast<int>(kernel.nodes.size()); id < end; ++id) {
    if (kernel.nodes[id].op != Op::parameter) {
      continue;
    }
    const auto [kind, payload] = substitutes[kernel.nodes[id].payload];
    if (kind == Substitute::Kind::constant || kind == Substitute::Kind::parameter) {
      kernel.nodes[id].op = kind == Substitute::Kind::constant ? Op::constant : Op::parameter;
      kernel.nodes[id].payload = payload;
      continue;
    }
    const ir::ValueId integer = add({.op = Op::parameter, .payload = payload});
    if (kind == Substitute::Kind::float_bits) {
      kernel.nodes[id] = {Op::bitcast, Type::f32, {integer, ir::kNoValue, ir::kNoValue}};
      kernel.body.insert(kernel.body.begin(), ir::Statement{.values = {id}});
      continue;
    }
    const ir::ValueId real = add({Op::convert, Type::f32, {integer, ir::kNoValue, ir::kNoValue}});
    const ir::ValueId one = add({.type = Type::f32, .payload = std::bit_cast<std::uint32_t>(1.F)});
    kernel.nodes[id] = {Op::divide, Type::f32, {one, real, ir::kNoValue}, 0, "reciprocal"};
    kernel.body.insert(kernel.body.begin(), {{.values = {real}}, {.values = {id}}});
  }
}

/// A comparison, or an operation on integers.
std::optional<double> evaluate(Op op, Type type, double a, double b) {
  if (type == Type::f32) {
    return {};
  }
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::min:
      return std::min(a, b);
    case Op::max:
      return std::max(a, b);
    case Op::less:
      return a < b;
    case Op::less_equal:
      return a <= b;
    case Op::equal:
      return a == b;
    default:
      return {};
  }
}

class Folder {
 public:
  explicit Folder(ir::Kernel& kernel)
      : nodes_(kernel.nodes),
        same_as_(kernel.nodes.size()),
        varies_(kernel.variables.size()),
        initial_(kernel.variables.size()) {
    std::iota(same_as_.begin(), same_as_.end(), 0);
    // A builder hides a float in a variable when it must not be folded.
    for (std::size_t i = 0; i < varies_.size(); ++i) {
      varies_[i] = kernel.variables[i].type == Type::f32;
    }
    for_each_statement(kernel.body, [&](const ir::Statement& statement) {
      if (statement.action == Action::assign) {
        varies_[statement.target] = true;
      }
    });
  }

  void fold(Block& block) {
    Block kept;
    for (ir::Statement& statement : block) {
      resolve(statement.operand);
      std::ranges::for_each(statement.values, [&](ir::ValueId& id) { resolve(id); });
      fold(statement.body);
      fold(statement.otherwise);
      if (statement.action == Action::branch && known(statement.operand)) {
        Block& taken = *known(statement.operand) != 0 ? statement.body : statement.otherwise;
        std::ranges::move(taken, std::back_inserter(kept));
      } else if (!absorb(statement)) {
        kept.push_back(std::move(statement));
      }
    }
    block = std::move(kept);
  }

 private:
  void resolve(ir::ValueId& id) const { id = id == ir::kNoValue ? id : same_as_[id]; }

  [[nodiscard]] std::optional<double> known(ir::ValueId id) const {
    if (id == ir::kNoValue || nodes_[id].op != Op::constant || nodes_[id].type == Type::u32) {
      return {};
    }
    const std::uint32_t bits = nodes_[id].payload;
    return nodes_[id].type == Type::f32 ? double{std::bit_cast<float>(bits)}
                                        : std::bit_cast<int>(bits);
  }

  /// Whether the statement is no longer needed.
  bool absorb(const ir::Statement& statement) {
    if (statement.action == Action::declare && !varies_[statement.target]) {
      initial_[statement.target] = statement.operand;
      return true;
    }
    if (statement.action == Action::read && !varies_[statement.target]) {
      same_as_[statement.values[0]] = initial_[statement.target];
      return true;
    }
    return statement.action == Action::let && absorb_let(statement.values[0]);
  }

  bool absorb_let(ir::ValueId id) {
    ir::Node& node = nodes_[id];
    std::ranges::for_each(node.operands, [&](ir::ValueId& operand) { resolve(operand); });
    const std::optional<double> a = known(node.operands[0]);
    const std::optional<double> b = known(node.operands[1]);
    std::optional<double> result;
    if (a && node.op == Op::logical_not) {
      result = *a == 0;
    } else if (a && b) {
      result = evaluate(node.op, node.type, *a, *b);
    }
    if (result) {
      node = {.type = node.type,
              .payload = static_cast<std::uint32_t>(static_cast<std::int64_t>(*result))};
      return true;
    }
    const std::optional<int> operand = deciding_operand(node, a, b);
    if (operand) {
      same_as_[id] = node.operands[*operand];
    }
    return operand.has_value();
  }

  /// The operand that the result equals, as in x + 0, x * 0 or true && x.
  static std::optional<int> deciding_operand(const ir::Node& node, std::optional<double> a,
                                             std::optional<double> b) {
    const auto with = [&](double neutral, std::optional<double> dominant) -> std::optional<int> {
      if (b == neutral || (a && a == dominant)) {
        return 0;
      }
      return a == neutral || (b && b == dominant) ? std::optional(1) : std::nullopt;
    };
    if (node.op == Op::select && a) {
      return *a != 0 ? 1 : 2;
    }
    if (node.type == Type::f32) {
      return {};
    }
    switch (node.op) {
      case Op::add:
        return with(0, {});
      case Op::multiply:
      case Op::logical_and:
        return with(1, 0);
      case Op::logical_or:
        return with(0, 1);
      case Op::subtract:
        return b == 0 ? std::optional(0) : std::nullopt;
      case Op::divide:
        return b == 1 ? std::optional(0) : std::nullopt;
      default:
        return {};
    }
  }

  std::vector<ir::Node>& nodes_;
  std::vector<ir::ValueId> same_as_;
  std::vector<bool> varies_;
  std::vector<ir::ValueId> initial_;
};

void drop_unread_variables(ir::Kernel& kernel) {
  std::vector<bool> is_read(kernel.variables.size());
  for_each_statement(kernel.body, [&](const ir::Statement& statement) {
    if (statement.action == Action::read) {
      is_read[statement.target] = true;
    }
  });
  const auto drop = [&](Block& block) {
    std::erase_if(block, [&](const ir::Statement& statement) {
      return sets_variable(statement) && !is_read[statement.target];
    });
  };
  drop(kernel.body);
  for_each_statement(kernel.body, [&](ir::Statement& statement) {
    drop(statement.body);
    drop(statement.otherwise);
  });
}

/// Returns the new place of each item that stays.
template <class Item>
std::vector<int> keep_used(std::vector<Item>& items, const std::vector<unsigned>& uses) {
  std::vector<Item> kept;
  std::vector<int> places;
  for (std::size_t i = 0; i < items.size(); ++i) {
    places.push_back(static_cast<int>(kept.size()));
    if (uses[i] > 0) {
      kept.push_back(std::move(items[i]));
    }
  }
  items = std::move(kept);
  return places;
}

void drop_unused(ir::Kernel& kernel) {
  const gpu::printing::Usage usage = gpu::printing::find_usage(kernel);
  const std::vector<int> arrays = keep_used(kernel.arrays, usage.access_widths);
  for_each_statement(kernel.body, [&](ir::Statement& statement) {
    if (statement.target >= 0 && !sets_variable(statement) && statement.action != Action::read) {
      statement.target = arrays[statement.target];
    }
  });

  std::vector<unsigned> uses(kernel.parameters.size());
  for (std::size_t id = 0; id < kernel.nodes.size(); ++id) {
    if (kernel.nodes[id].op == Op::parameter) {
      uses[kernel.nodes[id].payload] += usage.values[id].uses;
    }
  }
  const std::vector<int> parameters = keep_used(kernel.parameters, uses);
  for (ir::Node& node : kernel.nodes) {
    if (node.op == Op::parameter) {
      node.payload = parameters[node.payload];
    }
  }
}

}  // namespace

ir::Kernel specialize(ir::Kernel kernel, std::span<const Substitute> substitutes,
                      std::vector<ir::Parameter> parameters) {
  substitute(kernel, substitutes);
  kernel.parameters = std::move(parameters);
  // The first round removes dead code, and the second what only that code needed or changed.
  for (int round = 0; round < 2; ++round) {
    Folder(kernel).fold(kernel.body);
    drop_unread_variables(kernel);
    ir::prune(kernel);
  }
  drop_unused(kernel);
  return kernel;
}

}  // namespace hopsize::exporting
