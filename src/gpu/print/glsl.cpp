#include <algorithm>
#include <array>

#include "gpu/print/dialect.hpp"

namespace hopsize::gpu::printing {
namespace {

using ir::Op;
using ir::Type;

constexpr Function kQuotient = {"quotient",
                                "int quotient(int a, int b) { return int(uint(a) / uint(b)); }"};
constexpr Function kModulo = {"modulo",
                              "int modulo(int a, int b) { return int(uint(a) % uint(b)); }"};
// The built-in conversions may flush subnormals, and round as they like.
constexpr Function kHalfToFloat = {"half_to_float", R"(float half_to_float(uint bits) {
  const uint magnitude = bits & 0x7fffu;
  const uint subnormal = floatBitsToUint(float(magnitude) * 5.9604645e-08f);
  const uint normal = (magnitude << 13) + (magnitude < 0x7c00u ? 0x38000000u : 0x70000000u);
  return uintBitsToFloat((magnitude < 0x400u ? subnormal : normal) | ((bits & 0x8000u) << 16));
})"};
constexpr Function kFloatToHalf = {"float_to_half", R"(uint float_to_half(float x) {
  const uint bits = floatBitsToUint(x);
  const uint magnitude = bits & 0x7fffffffu;
  const uint subnormal = uint(roundEven(min(abs(x), 1.0f) * 16777216.0f));
  const uint normal = min((magnitude - 0x37fff001u + ((magnitude >> 13) & 1u)) >> 13, 0x7c00u);
  const uint number = magnitude < 0x38800000u ? subnormal : normal;
  return (magnitude <= 0x7f800000u ? number : 0x7e00u) | ((bits >> 16) & 0x8000u);
})"};
// `precise` does not reach into a function. Where it does reach, NVIDIA's compiler spends an
// instruction on each sign.
constexpr Function kNegative = {"negative", "float negative(float x) { return -x; }"};

Words glsl_words() {
  return {.functions = {{{Op::divide, Type::i32}, kQuotient},
                        {{Op::remainder, Type::i32}, kModulo},
                        {{Op::negate, Type::f32}, kNegative},
                        {{Op::bitcast, Type::f32, Type::i32}, {"intBitsToFloat"}},
                        {{Op::bitcast, Type::f32, Type::u32}, {"uintBitsToFloat"}},
                        {{Op::bitcast, Type::i32, Type::f32}, {"floatBitsToInt"}},
                        {{Op::bitcast, Type::u32, Type::f32}, {"floatBitsToUint"}},
                        {{Op::rsqrt}, {"inversesqrt"}},
                        {{Op::half_to_float}, kHalfToFloat},
                        {{Op::float_to_half}, kFloatToHalf}},
          .shared_barrier = "barrier();",
          .memory_barrier = "groupMemoryBarrier(); barrier();",
          .atomic_max = "atomicMax({}, {});",
          .atomic_load = "atomicOr({}, 0u)",
          .defines_float_results = true};
}

class GlslDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string preamble() const override {
    const bool narrow = std::ranges::any_of(
        kernel().arrays, [](const ir::Array& array) { return array.element == ir::Element::u16; });
    return concat({"#version 450\n",
                   narrow ? "#extension GL_EXT_shader_16bit_storage : require\n" : "",
                   has_shared_views() ? "#extension GL_EXT_shared_memory_block : require\n" : ""});
  }

  [[nodiscard]] std::string opening() const override {
    std::string text =
        concat({"layout(local_size_x = ", std::to_string(kernel().threads), ") in;\n"});
    int binding = 0;
    for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
      if (kernel().arrays[i].space != ir::Space::shared) {
        text += buffer(i, binding++);
      } else if (!has_shared_views()) {
        text += shared(i);
      }
    }
    text += has_shared_views() ? shared_views() : "";
    if (!kernel().parameters.empty()) {
      text += "layout(push_constant) uniform Parameters {\n";
      for (std::size_t i = 0; i < kernel().parameters.size(); ++i) {
        text += concat({"  ", type_name(kernel().parameters[i].type, 1), " ",
                        interface().parameters[i], ";\n"});
      }
      text += "};\n";
    }
    return text +
           "\nvoid main() {\n"
           "  const int thread_id = int(gl_LocalInvocationID.x);\n"
           "  const int group_id = int(gl_WorkGroupID.x);\n";
  }

  [[nodiscard]] std::string wide_element(int array, const Expression& index,
                                         int width) const override {
    if (kernel().arrays[array].space != ir::Space::shared || has_shared_views()) {
      return vector_at(view_name(array, width), index, width);
    }
    return declared_width(array) == width ? vector_at(interface().arrays[array], index, width) : "";
  }

  [[nodiscard]] Expression resize(const Expression& value, ir::Action access) const override {
    return call(access == ir::Action::load ? "uint" : "uint16_t", {&value, 1});
  }

  [[nodiscard]] std::string type_name(Type type, int width) const override {
    constexpr std::array kVectors = {"bvec", "ivec", "uvec", "vec"};
    return width == 1 ? Dialect::type_name(type, 1)
                      : kVectors[static_cast<int>(type)] + std::to_string(width);
  }

  [[nodiscard]] std::string declarator(Type type, int width, std::string_view name,
                                       bool variable) const override {
    return type == Type::f32 && !variable ? concat({"precise ", type_name(type, width), " ", name})
                                          : Dialect::declarator(type, width, name, variable);
  }

 private:
  /// Names that come from the kernel have no capitals.
  [[nodiscard]] std::string view_name(int array, int width) const {
    const std::string& name = interface().arrays[array];
    return width == 1 ? name : concat({"Vec", std::to_string(width), "_", name});
  }

  [[nodiscard]] std::string shared(int array) const {
    const ir::Array& declared = kernel().arrays[array];
    const int width = declared_width(array);
    return concat({"shared ", element_name(declared, width), " ", interface().arrays[array], "[",
                   std::to_string((declared.size + width - 1) / width), "];\n"});
  }

  [[nodiscard]] bool has_shared_views() const {
    return interface().limits.shared_views &&
           std::ranges::count(kernel().arrays, ir::Space::shared, &ir::Array::space) > 0;
  }

  /// Shared blocks all start at the same place, so each holds every array, at one width.
  [[nodiscard]] std::string shared_views() const {
    std::string text;
    for (const int width : {1, 2, 4}) {
      text += concat({"shared Shared", std::to_string(width), " {\n"});
      for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
        if (const ir::Array& array = kernel().arrays[i]; array.space == ir::Space::shared) {
          text += concat({"  ", element_name(array, width), " ", view_name(i, width), "[",
                          std::to_string((array.size + 3) / 4 * 4 / width), "];\n"});
        }
      }
      text += "};\n";
    }
    return text;
  }

  /// One view of the buffer for each width at which it is accessed.
  [[nodiscard]] std::string buffer(int array, int binding) const {
    const ir::Array& declared = kernel().arrays[array];
    const char* access = declared.is_read_only()                ? "readonly "
                         : interface().usage.has_memory_barrier ? "coherent "
                                                                : "";
    std::string text;
    for (const int width : {1, 2, 4}) {
      if (width == 1 || (interface().usage.access_widths[array] & width) != 0) {
        const std::string name = view_name(array, width);
        const bool narrow = declared.element == ir::Element::u16;
        text +=
            concat({"layout(std430, binding = ", std::to_string(binding), ") ", access,
                    "buffer Block_", name, " { ",
                    narrow ? "uint16_t" : element_name(declared, width), " ", name, "[]; };\n"});
      }
    }
    return text;
  }
};

}  // namespace

std::unique_ptr<Dialect> glsl_dialect(const Interface& interface) {
  return std::make_unique<GlslDialect>(interface, glsl_words());
}

}  // namespace hopsize::gpu::printing
