#include "gpu/print/dialect.hpp"

#include <array>

namespace hopsize::gpu::printing {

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
  return array.element == ir::Element::u16 ? "ushort" : type_name(value_type(array.element), width);
}

std::string Dialect::pointer(int array, std::string_view restrict_keyword) const {
  const ir::Array& declared = kernel().arrays[array];
  const bool read_only = is_read_only(declared);
  // A compiler may move an access through a restricted pointer across a barrier.
  const bool restricted = read_only || !interface_.usage.has_memory_barrier;
  return concat({read_only ? "const " : "", element_name(declared), "* ",
                 restricted ? restrict_keyword : "", restricted ? " " : "",
                 interface_.arrays[array]});
}

std::string Dialect::arguments(std::vector<std::string> bindings) const {
  for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
    bindings.push_back(declarator(kernel().parameters[i].type, 1, interface_.parameters[i], false));
  }
  return concat({"(\n    ", join(bindings, ",\n    "), ")"});
}

Function overloaded_function(ir::Op op) {
  switch (op) {
    case ir::Op::fma:
      return {"fma"};
    case ir::Op::min:
      return {"min"};
    case ir::Op::max:
      return {"max"};
    case ir::Op::abs:
      return {"abs"};
    case ir::Op::floor:
      return {"floor"};
    case ir::Op::sqrt:
      return {"sqrt"};
    case ir::Op::log2:
      return {"log2"};
    case ir::Op::exp2:
      return {"exp2"};
    default:
      return {};
  }
}

ir::Type value_type(ir::Element element) {
  switch (element) {
    case ir::Element::f32:
      return ir::Type::f32;
    case ir::Element::i32:
      return ir::Type::i32;
    default:
      return ir::Type::u32;
  }
}

bool is_read_only(const ir::Array& array) {
  return array.space == ir::Space::table || array.space == ir::Space::input;
}

std::string concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    text += part;
  }
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    text += text.empty() ? "" : separator;
    text += part;
  }
  return text;
}

}  // namespace hopsize::gpu::printing
