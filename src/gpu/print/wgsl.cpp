#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "gpu/print/dialect.hpp"

namespace hopsize::gpu::printing {
namespace {

using ir::Op;
using ir::Type;

constexpr Function kQuotient = {
    "quotient", "fn quotient(a: i32, b: i32) -> i32 { return i32(u32(a) / u32(b)); }"};
constexpr Function kModulo = {"modulo",
                              "fn modulo(a: i32, b: i32) -> i32 { return i32(u32(a) % u32(b)); }"};
// The built-in conversions may flush subnormals, round as they like, and lose infinities.
constexpr Function kHalfToFloat = {"half_to_float", R"(fn half_to_float(bits: u32) -> f32 {
  let magnitude = bits & 0x7fffu;
  let subnormal = bitcast<u32>(f32(magnitude) * 5.9604645e-08f);
  let normal = (magnitude << 13u) + select(0x70000000u, 0x38000000u, magnitude < 0x7c00u);
  return bitcast<f32>(select(normal, subnormal, magnitude < 0x400u) | ((bits & 0x8000u) << 16u));
})"};
constexpr Function kFloatToHalf = {"float_to_half", R"(fn float_to_half(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  let magnitude = bits & 0x7fffffffu;
  let subnormal = u32(round(min(abs(x), 1.0f) * 16777216.0f));
  let normal = min((magnitude - 0x37fff001u + ((magnitude >> 13u) & 1u)) >> 13u, 0x7c00u);
  let number = select(normal, subnormal, magnitude < 0x38800000u);
  return select(0x7e00u, number, magnitude <= 0x7f800000u) | ((bits >> 16u) & 0x8000u);
})"};

Words wgsl_words() {
  return {.functions = {{{Op::divide, Type::i32}, kQuotient},
                        {{Op::remainder, Type::i32}, kModulo},
                        {{Op::select}, {"select"}},
                        {{Op::rsqrt}, {"inverseSqrt"}},
                        {{Op::bitcast, Type::f32}, {"bitcast<f32>"}},
                        {{Op::bitcast, Type::i32}, {"bitcast<i32>"}},
                        {{Op::bitcast, Type::u32}, {"bitcast<u32>"}},
                        {{Op::half_to_float}, kHalfToFloat},
                        {{Op::float_to_half}, kFloatToHalf}},
          .shared_barrier = "workgroupBarrier();",
          .memory_barrier = "storageBarrier(); workgroupBarrier();",
          .atomic_max = "atomicMax(&{}, {});",
          .atomic_load = "atomicLoad(&{})"};
}

class WgslDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string preamble() const override {
    const bool uses_all = std::ranges::count(interface().usage.access_widths, 0U) == 0;
    return uses_all ? "// A WebGPU compute shader.\n"
                    : "// Give the pipeline an explicit layout: a binding may be unused.\n";
  }

  [[nodiscard]] std::string opening() const override {
    std::string text;
    int binding = 0;
    for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
      const bool shared = kernel().arrays[i].space == ir::Space::shared;
      text += concat({shared ? "" : binding_attributes(binding++), array_declaration(i)});
    }
    std::string fields;
    std::string locals;
    for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
      const std::string& name = interface().parameters[i];
      fields += concat({"  ", name, ": ", type_name(kernel().parameters[i].type, 1), ",\n"});
      locals += concat({"  let ", name, " = parameters.", name, ";\n"});
    }
    if (!fields.empty()) {
      text += concat({"struct Parameters {\n", fields, "}\n", binding_attributes(binding),
                      "var<uniform> parameters: Parameters;\n"});
    }
    return concat(
        {text, "\n@compute @workgroup_size(", std::to_string(kernel().threads), ")\nfn ",
         interface().entry_point, "(\n", "    @builtin(local_invocation_id) LocalId: vec3<u32>,\n",
         "    @builtin(workgroup_id) GroupId: vec3<u32>) {\n",
         "  let thread_id = i32(LocalId.x);\n  let group_id = i32(GroupId.x);\n", locals});
  }

  void adapt(const ir::Node& node, std::vector<Expression>& operands) const override {
    if (node.op == Op::select) {
      std::swap(operands[0], operands[2]);
    }
    if ((node.op == Op::shift_left || node.op == Op::shift_right) && node.type == Type::i32) {
      const ir::Node& count = kernel().nodes[node.operands[1]];
      operands[1] = count.op == Op::constant ? literal(Type::u32, count.payload)
                                             : call("u32", {&operands[1], 1});
    }
  }

  [[nodiscard]] std::string wide_element(int array, const Expression& index,
                                         int width) const override {
    return declared_width(array) == width ? vector_at(interface().arrays[array], index, width) : "";
  }

  [[nodiscard]] std::string type_name(Type type, int width) const override {
    constexpr std::array kScalars = {"bool", "i32", "u32", "f32"};
    const char* scalar = kScalars[static_cast<int>(type)];
    return width == 1 ? scalar : concat({"vec", std::to_string(width), "<", scalar, ">"});
  }

  [[nodiscard]] std::string declarator(Type type, int width, std::string_view name,
                                       bool variable) const override {
    return concat({variable ? "var " : "let ", name, ": ", type_name(type, width)});
  }

 private:
  static std::string binding_attributes(int binding) {
    return concat({"@group(0) @binding(", std::to_string(binding), ") "});
  }

  [[nodiscard]] std::string array_declaration(int array) const {
    const ir::Array& declared = kernel().arrays[array];
    if (declared.element == ir::Element::u16) {
      throw std::logic_error("WGSL has no 16-bit elements");
    }
    const std::string& name = interface().arrays[array];
    const int width = declared_width(array);
    const std::string type =
        declared.space == ir::Space::atomic ? "atomic<u32>" : element_name(declared, width);
    if (declared.space == ir::Space::shared) {
      return concat({"var<workgroup> ", name, ": array<", type, ", ",
                     std::to_string((declared.size + width - 1) / width), ">;\n"});
    }
    return concat({"var<storage, ", declared.is_read_only() ? "read" : "read_write", "> ", name,
                   ": array<", type, ">;\n"});
  }
};

}  // namespace

std::unique_ptr<Dialect> wgsl_dialect(const Interface& interface) {
  return std::make_unique<WgslDialect>(interface, wgsl_words());
}

}  // namespace hopsize::gpu::printing
