#include "gpu/print/usage.hpp"

#include <algorithm>
#include <utility>

namespace hopsize::gpu::printing {
namespace {

using ir::Action;

/// Walks the body backwards, so that a value's uses are all known at its definition.
class UsageFinder {
 public:
  explicit UsageFinder(const ir::Kernel& kernel)
      : kernel_(kernel), last_uses_(kernel.nodes.size()), assignments_(kernel.variables.size()) {
    usage_.values.resize(kernel.nodes.size());
    usage_.variables.resize(kernel.variables.size());
    usage_.access_widths.resize(kernel.arrays.size());
  }

  Usage find() && {
    visit(kernel_.body);
    return std::move(usage_);
  }

 private:
  struct LastUse {
    /// Where the value may last be evaluated, once its users have moved. Positions count down.
    int position = 0;
    int section = 0;
    /// The ends of the loops around the use, outermost first.
    std::vector<int> loop_ends;
  };

  void visit(const std::vector<ir::Statement>& block) {
    for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
      visit(*statement);
    }
  }

  void visit(const ir::Statement& statement) {
    const std::vector<ir::ValueId>& values = statement.values;
    --position_;
    switch (statement.action) {
      case Action::let:
        return visit_let(values[0]);
      case Action::read:
        return visit_read(values[0], statement.target);
      case Action::load:
        usage_.access_widths[statement.target] |= values.size();
        break;
      case Action::store:
      case Action::atomic_max:
        usage_.access_widths[statement.target] |= values.size();
        for (const ir::ValueId id : values) {
          use(id, position_);
        }
        break;
      case Action::assign:
        usage_.variables[statement.target].is_assigned = true;
        assignments_[statement.target].push_back(position_);
        break;
      case Action::branch:
        visit(statement.otherwise);
        visit(statement.body);
        --position_;
        break;
      case Action::loop:
        loop_ends_.push_back(position_);
        // The bound and the step are evaluated in every round.
        use(values[1], position_);
        use(values[2], position_);
        visit(statement.body);
        loop_ends_.pop_back();
        --position_;
        break;
      case Action::memory_barrier:
        usage_.has_memory_barrier = true;
        [[fallthrough]];
      case Action::shared_barrier:
      case Action::comment:
        // Work stays under its comment, and its operands need not live through a barrier.
        ++section_;
        break;
      case Action::prefetch:
      case Action::declare:
      case Action::exit_loop:
        break;
    }
    use(statement.operand, position_);
  }

  void visit_let(ir::ValueId id) {
    ValueUsage& value = usage_.values[id];
    const ir::Node& node = kernel_.nodes[id];
    const LastUse& last = last_uses_[id];
    value.movable = value.uses == 1 && node.name.empty() && last.section == section_ &&
                    last.loop_ends.size() == loop_ends_.size();
    for (const ir::ValueId operand : node.operands) {
      use(operand, value.movable ? last.position : position_, node.type == ir::Type::f32);
    }
  }

  void visit_read(ir::ValueId id, int variable) {
    usage_.variables[variable].is_read = true;
    const LastUse& last = last_uses_[id];
    const bool used_in_loop = last.loop_ends.size() > loop_ends_.size();
    const int end =
        std::max(last.position, used_in_loop ? last.loop_ends[loop_ends_.size()] : last.position);
    const std::vector<int>& later = assignments_[variable];
    usage_.values[id].movable = later.empty() || later.back() >= end;
  }

  void use(ir::ValueId id, int position, bool by_float_operation = false) {
    if (id == ir::kNoValue) {
      return;
    }
    ValueUsage& value = usage_.values[id];
    value.leaves_float_arithmetic |= !by_float_operation;
    LastUse& last = last_uses_[id];
    if (value.uses++ == 0) {
      last = {position, section_, loop_ends_};
    }
    last.position = std::max(last.position, position);
  }

  const ir::Kernel& kernel_;
  Usage usage_;
  std::vector<LastUse> last_uses_;
  /// For each variable, the positions of those seen so far: the nearest is last.
  std::vector<std::vector<int>> assignments_;
  std::vector<int> loop_ends_;
  int position_ = 0;
  int section_ = 0;
};

}  // namespace

Usage find_usage(const ir::Kernel& kernel) { return UsageFinder(kernel).find(); }

}  // namespace hopsize::gpu::printing
