#include "export/specialize.hpp"

#include <map>
#include <optional>

#include "gpu/print/usage.hpp"

namespace hopsize::exporting {
namespace {

namespace ir = gpu::ir;
using ir::Action;
using ir::Op;
using ir::Operand;
using ir::Type;

/// By Value's operators, which fold what is known. Empty for an operation that stays as it is.
std::optional<Operand> fold(Op op, std::span<const Operand> operands) {
  const Operand& first = operands.front();
  const Operand& last = operands.back();
  if (first.type == Type::i32) {
    const ir::Int a(first);
    const ir::Int b(last);
    switch (op) {
      case Op::add:
        return (a + b).operand();
      case Op::subtract:
        return (a - b).operand();
      case Op::multiply:
        return (a * b).operand();
      case Op::divide:
        // Code that is never reached may divide by zero.
        return b.is(0) ? std::nullopt : std::optional((a / b).operand());
      case Op::min:
        return min(a, b).operand();
      case Op::max:
        return max(a, b).operand();
      case Op::less:
        return (a < b).operand();
      case Op::less_equal:
        return (a <= b).operand();
      case Op::equal:
        return equal(a, b).operand();
      default:
        return {};
    }
  }
  switch (op) {
    case Op::less:
      return first.type == Type::f32 ? std::optional((ir::Float(first) < ir::Float(last)).operand())
                                     : std::nullopt;
    case Op::logical_and:
      return (ir::Bool(first) && ir::Bool(last)).operand();
    case Op::logical_or:
      return (ir::Bool(first) || ir::Bool(last)).operand();
    case Op::logical_not:
      return (!ir::Bool(first)).operand();
    case Op::select:
      return first.builder == nullptr ? std::optional(operands[first.bits != 0 ? 1 : 2])
                                      : std::nullopt;
    default:
      return {};
  }
}

/// Builds a kernel again, without the arrays and the variables that it has no need of.
class Replay {
 public:
  Replay(const ir::Kernel& source, ir::Builder& builder, std::span<const Operand> arguments)
      : source_(source), builder_(builder), arguments_(arguments) {
    for (std::size_t i = 0; i < source.arrays.size(); ++i) {
      arrays_.push_back(usage_.access_widths[i] > 0 ? builder.declare(source.arrays[i]) : -1);
    }
  }

  ir::Kernel finish() {
    replay(source_.body);
    return builder_.finish();
  }

 private:
  void replay(const std::vector<ir::Statement>& block) {
    for (const ir::Statement& statement : block) {
      replay(statement);
    }
  }

  void replay(const ir::Statement& statement) {
    const auto& [action, target, operand, values, body, otherwise, text] = statement;
    switch (action) {
      case Action::let:
        return replay_let(values[0]);
      case Action::load: {
        const Operand index = value(operand);
        return define(values,
                      builder_.read(action, arrays_[target], &index, source_.nodes[values[0]].type,
                                    static_cast<int>(values.size())));
      }
      case Action::store:
      case Action::atomic_max:
        return builder_.write(action, arrays_[target], value(operand), all(values));
      case Action::declare:
      case Action::assign:
      case Action::read:
        return replay_variable(statement);
      case Action::branch:
        return builder_.when(
            ir::Bool(value(operand)), [&] { replay(statement.body); },
            [&] { replay(statement.otherwise); });
      case Action::loop:
        return builder_.loop(source_.nodes[values[0]].name, ir::Int(value(operand)),
                             ir::Int(value(values[1])), ir::Int(value(values[2])),
                             [&](ir::Int counter) {
                               values_[statement.values[0]] = counter.operand();
                               replay(statement.body);
                             });
      default:
        return builder_.append(statement);
    }
  }

  void replay_let(ir::ValueId id) {
    const ir::Node& node = source_.nodes[id];
    const std::vector<Operand> operands = all(node.operands);
    const std::optional<Operand> folded = fold(node.op, operands);
    define({id}, {folded ? *folded : builder_.define(node.op, node.type, operands)});
  }

  void replay_variable(const ir::Statement& statement) {
    const int old = statement.target;
    const ir::Variable& variable = source_.variables[old];
    const auto [is_read, is_assigned] = usage_.variables[old];
    // A builder hides a float in a variable when it must not be folded.
    const bool stays = is_read && (is_assigned || variable.type == Type::f32);
    if (statement.action == Action::read) {
      define(statement.values,
             stays ? builder_.read(Action::read, variables_[old], nullptr, variable.type, 1)
                   : std::vector{initial_[old]});
    } else if (!stays) {
      initial_[old] = value(statement.operand);
    } else {
      if (statement.action == Action::declare) {
        variables_[old] = builder_.declare_variable(variable);
      }
      builder_.write(statement.action, variables_[old], value(statement.operand), {});
    }
  }

  void define(const std::vector<ir::ValueId>& ids, const std::vector<Operand>& results) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      values_[ids[i]] = results[i];
      suggest_name(results[i], source_.nodes[ids[i]].name);
    }
  }

  Operand value(ir::ValueId id) {
    const ir::Node& node = source_.nodes[id];
    switch (node.op) {
      case Op::constant:
        return {.type = node.type, .bits = node.payload};
      case Op::parameter:
        return arguments_[node.payload];
      case Op::thread_id:
        return builder_.thread_id().operand();
      case Op::group_id:
        return builder_.group_id().operand();
      default:
        return values_.at(id);
    }
  }

  std::vector<Operand> all(std::span<const ir::ValueId> ids) {
    std::vector<Operand> operands;
    for (const ir::ValueId id : ids) {
      if (id != ir::kNoValue) {
        operands.push_back(value(id));
      }
    }
    return operands;
  }

  const ir::Kernel& source_;
  const gpu::printing::Usage usage_ = gpu::printing::find_usage(source_);
  ir::Builder& builder_;
  std::span<const Operand> arguments_;
  /// What stands for each of the source's.
  std::vector<int> arrays_;
  std::map<ir::ValueId, Operand> values_;
  std::map<int, int> variables_;
  /// Of the variables that do not stay.
  std::map<int, Operand> initial_;
};

/// Declares those that are used.
std::vector<Operand> same_parameters(const ir::Kernel& kernel, ir::Builder& builder) {
  const gpu::printing::Usage usage = gpu::printing::find_usage(kernel);
  std::vector<Operand> arguments(kernel.parameters.size());
  for (std::size_t id = 0; id < kernel.nodes.size(); ++id) {
    const ir::Node& node = kernel.nodes[id];
    if (node.op == Op::parameter && usage.values[id].uses > 0) {
      arguments[node.payload] = builder.parameter(kernel.parameters[node.payload].name).operand();
    }
  }
  return arguments;
}

}  // namespace

ir::Kernel specialize(const ir::Kernel& source, ir::Builder& builder,
                      std::span<const Operand> arguments) {
  ir::Kernel kernel = Replay(source, builder, arguments).finish();
  // Dead code is gone now. In turn, variables that only it changed become values, those that only
  // it read go, and so do the arrays and the parameters that filled them.
  for (int round = 0; round < 3; ++round) {
    ir::Builder next(kernel.name, kernel.threads, kernel.resident_groups);
    kernel = Replay(kernel, next, same_parameters(kernel, next)).finish();
  }
  return kernel;
}

}  // namespace hopsize::exporting
