#include "gpu/print/print.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "gpu/print/dialect.hpp"
#include "gpu/print/expression.hpp"
#include "gpu/print/names.hpp"

namespace hopsize::gpu {
namespace printing {
namespace {

using ir::Action;
using ir::Op;

/// A longer expression gets a line of its own.
constexpr std::size_t kLongestInlined = 36;

std::unique_ptr<Dialect> make_dialect(Language language, const Interface& interface) {
  constexpr std::array kDialects = {cuda_dialect, opencl_dialect, glsl_dialect, wgsl_dialect};
  return kDialects.at(static_cast<std::size_t>(language))(interface);
}

bool is_special_constant(const ir::Node& node) {
  return node.op == Op::constant && node.type == ir::Type::f32 &&
         !std::isfinite(std::bit_cast<float>(node.payload));
}

class Printer {
 public:
  Printer(const ir::Kernel& kernel, Language language, const Limits& limits)
      : kernel_(kernel),
        interface_{kernel, limits, entry_point(kernel, language), find_usage(kernel)},
        dialect_(make_dialect(language, interface_)),
        values_(kernel.nodes.size()),
        variables_(kernel.variables.size()) {
    for (const ir::Array& array : kernel.arrays) {
      interface_.arrays.push_back(names_.claim(array.name));
    }
    for (const ir::Parameter& parameter : kernel.parameters) {
      interface_.parameters.push_back(names_.claim(parameter.name));
    }
  }

  std::string source() && {
    define_special_constants();
    print_block(kernel_.body);
    std::string text = dialect_->preamble();
    for (const std::string_view helper : helpers_) {
      text += concat({"\n", helper, "\n"});
    }
    return concat({text, "\n", dialect_->opening(), body_, "}\n"});
  }

 private:
  /// No language has a literal for an infinity or a NaN.
  void define_special_constants() {
    indent_ += 2;
    for (ir::ValueId id = 0; id < std::ssize(kernel_.nodes); ++id) {
      const ir::Node& node = kernel_.nodes[id];
      if (is_special_constant(node) && usage(id).uses > 0) {
        const Expression bits = {
            define("", ir::Type::u32, 1, literal(ir::Type::u32, node.payload).text)};
        bind(id, operation(Op::bitcast, ir::Type::f32, ir::Type::u32, {&bits, 1}), false);
      }
    }
    indent_ -= 2;
  }

  void print_block(const std::vector<ir::Statement>& block) {
    indent_ += 2;
    for (auto statement = block.begin(); statement != block.end(); ++statement) {
      if (statement + 1 != block.end() && only_feeds(*statement, statement[1])) {
        values_[statement->values[0]] = resized({element(*statement, 0)}, *statement);
      } else {
        print_statement(*statement);
      }
    }
    indent_ -= 2;
  }

  /// Whether a load does nothing but give a variable its value, and so needs no line of its own.
  [[nodiscard]] bool only_feeds(const ir::Statement& load, const ir::Statement& next) const {
    return load.action == Action::load && load.values.size() == 1 &&
           usage(load.values[0]).uses == 1 && next.operand == load.values[0] &&
           (next.action == Action::assign || next.action == Action::declare);
  }

  void print_statement(const ir::Statement& statement) {
    switch (statement.action) {
      case Action::let:
        return print_let(statement.values[0]);
      case Action::load:
        return print_load(statement);
      case Action::store:
        return print_store(statement);
      case Action::atomic_max:
        return line({fill(dialect_->words.atomic_max,
                          {element(statement, 0), value(statement.values[0]).text})});
      case Action::prefetch:
        return line({fill(dialect_->words.prefetch, {element(statement, 0)})});
      case Action::declare: {
        const auto& [wish, type] = kernel_.variables[statement.target];
        const std::string& name = variables_[statement.target] = names_.claim(wish);
        return line(
            {dialect_->declarator(type, 1, name, true), " = ", value(statement.operand).text, ";"});
      }
      case Action::assign:
        return line({variables_[statement.target], " = ", value(statement.operand).text, ";"});
      case Action::read:
        return bind(statement.values[0], {variables_[statement.target]},
                    usage(statement.values[0]).movable);
      case Action::branch:
        return print_branch(statement);
      case Action::loop:
        return print_loop(statement);
      case Action::exit_loop:
        return line({"break;"});
      case Action::shared_barrier:
        return line({dialect_->words.shared_barrier});
      case Action::memory_barrier:
        return line({dialect_->words.memory_barrier});
      case Action::comment:
        body_ += body_.ends_with("{\n") ? "" : "\n";
        return line({"// ", statement.text});
    }
  }

  void print_let(ir::ValueId id) {
    const ir::Node& node = kernel_.nodes[id];
    const ir::Type operand_type = kernel_.nodes[node.operands[0]].type;
    std::vector<Expression> operands;
    for (const ir::ValueId operand : node.operands) {
      if (operand != ir::kNoValue) {
        operands.push_back(value(operand));
      }
    }
    // WGSL refuses a constant expression that overflows or gives an infinity.
    if (std::ranges::all_of(operands, [](const Expression& e) { return e.op == Op::constant; })) {
      operands[0] = {define("", operand_type, 1, operands[0].text)};
    }
    dialect_->adapt(node, operands);
    Expression result = operation(node.op, node.type, operand_type, operands);
    const bool must_define = node.type == ir::Type::f32 && usage(id).leaves_float_arithmetic &&
                             dialect_->words.defines_float_results;
    const bool inlined = usage(id).movable && !must_define && result.text.size() <= kLongestInlined;
    bind(id, std::move(result), inlined);
  }

  Expression operation(Op op, ir::Type result, ir::Type operand,
                       std::span<const Expression> operands) {
    const bool is_cast = op == Op::convert || op == Op::bitcast;
    if (is_cast && result == operand) {
      return operands[0];
    }
    const std::optional<Function> function = dialect_->function(op, result, operand);
    if (!function) {
      return is_cast ? call(dialect_->type_name(result, 1), operands)
                     : apply_operator(op, operands);
    }
    if (!function->definition.empty() && std::ranges::count(helpers_, function->definition) == 0) {
      helpers_.push_back(function->definition);
    }
    return call(function->name, operands);
  }

  void print_load(const ir::Statement& load) {
    const int width = static_cast<int>(load.values.size());
    const std::string vector = wide_element(load);
    if (vector.empty()) {
      for (int i = 0; i < width; ++i) {
        bind(load.values[i], resized({element(load, i)}, load), false);
      }
      return;
    }
    const ir::Node& first = kernel_.nodes[load.values[0]];
    const std::string name = define(first.name, first.type, width, vector);
    for (int i = 0; i < width; ++i) {
      values_[load.values[i]] = {name + '.' + "xyzw"[i]};
    }
  }

  void print_store(const ir::Statement& store) {
    const int width = static_cast<int>(store.values.size());
    std::vector<Expression> parts;
    parts.reserve(width);
    for (const ir::ValueId id : store.values) {
      parts.push_back(value(id));
    }
    if (const std::string vector = wide_element(store); !vector.empty()) {
      const std::string type = dialect_->type_name(kernel_.nodes[store.values[0]].type, width);
      return line(
          {vector, " = ", call(fill(dialect_->words.vector_maker, {type}), parts).text, ";"});
    }
    for (int i = 0; i < width; ++i) {
      line({element(store, i), " = ", resized(parts[i], store).text, ";"});
    }
  }

  void print_branch(const ir::Statement& branch) {
    line({"if (", value(branch.operand).text, ") {"});
    print_block(branch.body);
    if (!branch.otherwise.empty()) {
      line({"} else {"});
      print_block(branch.otherwise);
    }
    line({"}"});
  }

  void print_loop(const ir::Statement& loop) {
    const ir::Node& node = kernel_.nodes[loop.values[0]];
    const Expression& counter =
        values_[loop.values[0]] = {names_.claim(node.name.empty() ? "i" : node.name)};
    if (!dialect_->words.keep_rolled.empty()) {
      line({dialect_->words.keep_rolled});
    }
    line({"for (", dialect_->declarator(node.type, 1, counter.text, true), " = ",
          value(loop.operand).text, "; ", infix(Op::less, counter, value(loop.values[1])).text,
          "; ", counter.text, " += ", value(loop.values[2]).text, ") {"});
    print_block(loop.body);
    line({"}"});
  }

  /// The `offset`th element that a load or store touches.
  [[nodiscard]] std::string element(const ir::Statement& access, int offset) const {
    Expression index = value(access.operand);
    if (offset > 0) {
      index = infix(Op::add, index, literal(kernel_.nodes[access.operand].type, offset));
    }
    const std::string text = concat({interface_.arrays[access.target], "[", index.text, "]"});
    const bool is_atomic = kernel_.arrays[access.target].space == ir::Space::atomic;
    return is_atomic && access.action == Action::load ? fill(dialect_->words.atomic_load, {text})
                                                      : text;
  }

  [[nodiscard]] std::string wide_element(const ir::Statement& access) const {
    const int width = static_cast<int>(access.values.size());
    return width == 1 ? "" : dialect_->wide_element(access.target, value(access.operand), width);
  }

  [[nodiscard]] Expression resized(const Expression& word, const ir::Statement& access) const {
    const bool narrow = kernel_.arrays[access.target].element == ir::Element::u16;
    return narrow ? dialect_->resize(word, access.action) : word;
  }

  [[nodiscard]] Expression value(ir::ValueId id) const {
    const ir::Node& node = kernel_.nodes[id];
    switch (node.op) {
      case Op::constant:
        return is_special_constant(node) ? values_[id] : literal(node.type, node.payload);
      case Op::parameter:
        return {interface_.parameters[node.payload]};
      case Op::thread_id:
        return {"thread_id"};
      case Op::group_id:
        return {"group_id"};
      default:
        return values_[id];
    }
  }

  void bind(ir::ValueId id, Expression expression, bool inlined) {
    if (usage(id).uses > 0) {
      const ir::Node& node = kernel_.nodes[id];
      values_[id] = inlined ? std::move(expression)
                            : Expression{define(node.name, node.type, 1, expression.text)};
    }
  }

  /// Returns the name that the value got.
  std::string define(std::string_view wish, ir::Type type, int width, std::string_view text) {
    std::string name = names_.claim(wish);
    line({dialect_->declarator(type, width, name, false), " = ", text, ";"});
    return name;
  }

  [[nodiscard]] const ValueUsage& usage(ir::ValueId id) const {
    return interface_.usage.values[id];
  }

  void line(std::initializer_list<std::string_view> parts) {
    body_.append(indent_, ' ').append(concat(parts)).append("\n");
  }

  const ir::Kernel& kernel_;
  Interface interface_;
  std::unique_ptr<Dialect> dialect_;
  Names names_;
  std::vector<Expression> values_;
  std::vector<std::string> variables_;
  std::vector<std::string_view> helpers_;
  std::string body_;
  std::size_t indent_ = 0;
};

}  // namespace
}  // namespace printing

std::string print(const ir::Kernel& kernel, Language language, const Limits& limits) {
  if (language == Language::wgsl) {
    // WGSL cannot forbid contraction. Left to choose, a compiler treats a thread's frames unalike,
    // and a frame's bits then depend on where a stream was cut.
    return printing::Printer(ir::contracted(kernel), language, limits).source();
  }
  return printing::Printer(kernel, language, limits).source();
}

std::string entry_point(const ir::Kernel& kernel, Language language) {
  if (language == Language::glsl) {
    return "main";
  }
  // The prefix keeps it apart from built-in functions.
  return "hopsize_" + printing::identifier(kernel.name);
}

}  // namespace hopsize::gpu
