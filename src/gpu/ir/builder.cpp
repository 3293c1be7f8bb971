#include "gpu/ir/builder.hpp"

#include <algorithm>
#include <utility>

namespace hopsize::gpu::ir {
namespace {

/// An integer as a run-time part plus a literal.
std::pair<Int, int> split_literal(const Operand& value) {
  if (value.builder == nullptr) {
    return {0, Int(value).literal()};
  }
  const Node& node = value.builder->node(value.id);
  if (node.op == Op::add && value.builder->node(node.operands[1]).op == Op::constant) {
    return {Int(Operand{value.builder, node.operands[0], Type::i32}),
            std::bit_cast<int>(value.builder->node(node.operands[1]).payload)};
  }
  return {Int(value), 0};
}

}  // namespace

Operand apply(Op op, Type type, std::initializer_list<Operand> operands) {
  Builder* builder =
      std::ranges::find_if(operands, [](const Operand& x) { return x.builder; })->builder;
  if (op == Op::add && type == Type::i32) {
    // Literals move outwards, so that unrolled accesses share one address and differ by a constant.
    const auto [left, left_literal] = split_literal(operands.begin()[0]);
    const auto [right, right_literal] = split_literal(operands.begin()[1]);
    if (left_literal != 0 || (right_literal != 0 && !right.is_literal())) {
      return (left + right + (left_literal + right_literal)).operand();
    }
  }
  return builder->define(op, type, operands);
}

void suggest_name(const Operand& operand, std::string_view name) {
  if (operand.builder == nullptr) {
    return;
  }
  Node& node = operand.builder->node(operand.id);
  if (node.op >= Op::result && node.name.empty()) {
    node.name = name;
  }
}

Builder::Builder(std::string name, int threads, int resident_groups) : scopes_(1) {
  kernel_.name = std::move(name);
  kernel_.threads = threads;
  kernel_.resident_groups = resident_groups;
}

Builder::Builder(Kernel finished) : kernel_(std::move(finished)), scopes_(1) {
  scopes_.front().statements = std::move(kernel_.body);
}

int Builder::declare(Array array) {
  kernel_.arrays.push_back(std::move(array));
  return static_cast<int>(kernel_.arrays.size()) - 1;
}

int Builder::declare_variable(Variable variable) {
  kernel_.variables.push_back(std::move(variable));
  return static_cast<int>(kernel_.variables.size()) - 1;
}

int Builder::extend_table(int& array, const char* name, Element element,
                          std::span<const std::uint32_t> words) {
  if (array < 0) {
    array = declare({name, Space::table, element});
  }
  std::vector<std::uint32_t>& contents = kernel_.arrays[array].contents;
  const int offset = static_cast<int>(contents.size());
  contents.insert(contents.end(), words.begin(), words.end());
  contents.resize(std::max<std::size_t>((contents.size() + 3) / 4 * 4, 4));
  return offset;
}

Memory<float> Builder::table(std::span<const double> values) {
  std::vector<std::uint32_t> words;
  for (const double value : values) {
    words.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }
  const int offset = extend_table(float_table_, "constants", Element::f32, words);
  return {this, float_table_, offset};
}

Memory<int> Builder::table(std::span<const int> values) {
  const std::vector<std::uint32_t> words(values.begin(), values.end());
  const int offset = extend_table(int_table_, "indices", Element::i32, words);
  return {this, int_table_, offset};
}

Operand Builder::add_node(Node node) {
  const Type type = node.type;
  kernel_.nodes.push_back(std::move(node));
  return {this, static_cast<ValueId>(kernel_.nodes.size()) - 1, type};
}

Operand Builder::leaf(Op op, Type type, std::uint32_t payload) {
  const Node node{.op = op, .type = type, .payload = payload};
  const auto [entry, is_new] =
      scopes_.front().known.try_emplace({op, type, node.operands, payload});
  if (is_new) {
    entry->second = add_node(node).id;
  }
  return {this, entry->second, type};
}

ValueId Builder::id_of(const Operand& operand) {
  return operand.builder != nullptr ? operand.id
                                    : leaf(Op::constant, operand.type, operand.bits).id;
}

Operand Builder::define(Op op, Type type, std::span<const Operand> operands) {
  Node node{.op = op, .type = type};
  std::ranges::transform(operands, node.operands.begin(),
                         [this](const Operand& operand) { return id_of(operand); });
  const Key key{op, type, node.operands, 0};
  for (const Scope& scope : scopes_) {
    if (const auto entry = scope.known.find(key); entry != scope.known.end()) {
      return {this, entry->second, type};
    }
  }
  const Operand result = add_node(node);
  scopes_.back().known.emplace(key, result.id);
  append({.action = Action::let, .values = {result.id}});
  return result;
}

std::vector<Operand> Builder::read(Action action, int target, const Operand* index, Type type,
                                   int count) {
  Statement statement{action, target, index != nullptr ? id_of(*index) : kNoValue};
  if (prefetches_ && action == Action::load) {
    append({.action = Action::prefetch, .target = target, .operand = statement.operand});
  }
  std::vector<Operand> results;
  for (int word = 0; word < count; ++word) {
    results.push_back(add_node({.op = Op::result, .type = type}));
    statement.values.push_back(results.back().id);
  }
  append(std::move(statement));
  return results;
}

void Builder::write(Action action, int target, const Operand& operand,
                    std::span<const Operand> values) {
  Statement statement{action, target, id_of(operand)};
  for (const Operand& value : values) {
    statement.values.push_back(id_of(value));
  }
  append(std::move(statement));
}

void Builder::atomic_max(const Memory<std::uint32_t>& memory, Int index, UInt value) {
  write(Action::atomic_max, memory.array, (memory.offset + index).operand(), {&value.operand(), 1});
}

std::vector<Statement> Builder::record(const Block& block) {
  scopes_.emplace_back();
  if (block) {
    block();
  }
  std::vector<Statement> statements = std::move(scopes_.back().statements);
  scopes_.pop_back();
  return statements;
}

void Builder::when(Bool condition, const Block& body, const Block& otherwise) {
  if (condition.is(true)) {
    body();
  } else if (!condition.is_literal()) {
    append({.action = Action::branch,
            .operand = condition.operand().id,
            .body = record(body),
            .otherwise = record(otherwise)});
  } else if (otherwise) {
    otherwise();
  }
}

void Builder::loop(std::string_view name, Int begin, Int end, Int step,
                   const std::function<void(Int)>& body) {
  const Int counter = Int(add_node({.op = Op::result, .type = Type::i32})).named(name);
  append({.action = Action::loop,
          .operand = id_of(begin.operand()),
          .values = {counter.operand().id, id_of(end.operand()), id_of(step.operand())},
          .body = record([&] { body(counter); })});
}

void Builder::prefetch(const Block& loads) {
  prefetches_ = true;
  loads();
  prefetches_ = false;
}

Kernel Builder::finish() {
  kernel_.body = std::move(scopes_.front().statements);
  prune(kernel_);
  return std::move(kernel_);
}

void Builder::comment_once(const std::string& text) {
  if (comments_.insert(text).second) {
    comment(text);
  }
}

void Builder::comment(std::string text) {
  append({.action = Action::comment, .text = std::move(text)});
}

}  // namespace hopsize::gpu::ir
