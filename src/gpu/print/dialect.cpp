#include "gpu/print/dialect.hpp"

#include <array>
#include <map>

namespace hopsize::gpu::printing {

std::optional<Function> Dialect::function(ir::Op op, ir::Type result, ir::Type operand) const {
  using ir::Op;
  static const std::map<Op, std::string_view> kCommonNames = {
      {Op::fma, "fma"},     {Op::min, "min"},   {Op::max, "max"},   {Op::abs, "abs"},
      {Op::floor, "floor"}, {Op::sqrt, "sqrt"}, {Op::log2, "log2"}, {Op::exp2, "exp2"}};
  for (const auto& [signature, function] : words.functions) {
    if (signature.op == op && signature.result.value_or(result) == result &&
        signature.operand.value_or(operand) == operand) {
      return function;
    }
  }
  return kCommonNames.contains(op) ? std::optional(Function{kCommonNames.at(op)}) : std::nullopt;
}

std::string Dialect::type_name(ir::Type type, int width) const {
  constexpr std::array kNames = {"bool", "int", "uint", "float"};
  return kNames[static_cast<int>(type)] + (width > 1 ? std::to_string(width) : "");
}

std::string Dialect::declarator(ir::Type type, int width, std::string_view name,
                                bool variable) const {
  return concat({variable ? "" : "const ", type_name(type, width), " ", name});
}

int Dialect::declared_width(int array) const {
  const unsigned widths = interface_.usage.access_widths[array];
  return widths == 2 || widths == 4 ? static_cast<int>(widths) : 1;
}

std::string Dialect::vector_at(std::string_view array, const Expression& index, int width) {
  const Expression shift = literal(ir::Type::u32, width / 2);
  return concat({array, "[", infix(ir::Op::shift_right, index, shift).text, "]"});
}

std::string Dialect::element_name(const ir::Array& array, int width) const {
  const ir::Type type = array.element == ir::Element::f32   ? ir::Type::f32
                        : array.element == ir::Element::i32 ? ir::Type::i32
                                                            : ir::Type::u32;
  return array.element == ir::Element::u16 ? "ushort" : type_name(type, width);
}

std::string Dialect::pointer(int array, std::string_view restrict_keyword) const {
  const ir::Array& declared = kernel().arrays[array];
  const bool read_only = declared.is_read_only();
  // A compiler may move an access through a restricted pointer across a barrier.
  const bool restricted = read_only || !interface_.usage.has_memory_barrier;
  return concat({read_only ? "const " : "", element_name(declared), "* ",
                 restricted ? restrict_keyword : "", restricted ? " " : "",
                 interface_.arrays[array]});
}

std::string Dialect::arguments(std::vector<std::string> list) const {
  for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
    list.push_back(declarator(kernel().parameters[i].type, 1, interface_.parameters[i], false));
  }
  std::string text;
  for (const std::string& argument : list) {
    text += concat({text.empty() ? "" : ",\n    ", argument});
  }
  return concat({"(\n    ", text, ")"});
}

std::string concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    text += part;
  }
  return text;
}

std::string fill(std::string_view pattern, std::initializer_list<std::string_view> blanks) {
  std::string text(pattern);
  for (const std::string_view blank : blanks) {
    text.replace(text.find("{}"), 2, blank);
  }
  return text;
}

}  // namespace hopsize::gpu::printing
