#include "gpu/print/dialect.hpp"

namespace hopsize::gpu::printing {
namespace {

using ir::Op;
using ir::Type;

constexpr Function kQuotient = {"quotient",
                                "static int quotient(int a, int b) { return (uint)a / (uint)b; }"};
constexpr Function kModulo = {"modulo",
                              "static int modulo(int a, int b) { return (uint)a % (uint)b; }"};
constexpr Function kAbs = {"abs_int", "static int abs_int(int a) { return abs(a); }"};
constexpr Function kHalfToFloat = {"half_to_float", R"(static float half_to_float(uint bits) {
  const ushort narrow = bits;
  return vload_half(0, (const __private half*)&narrow);
})"};
constexpr Function kFloatToHalf = {"float_to_half", R"(static uint float_to_half(float x) {
  ushort narrow;
  vstore_half_rte(x, 0, (__private half*)&narrow);
  return narrow;
})"};

class OpenClDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string preamble() const override {
    return "// Every fused multiply-add is written out.\n#pragma OPENCL FP_CONTRACT OFF\n";
  }

  [[nodiscard]] std::string opening() const override {
    std::vector<std::string> bindings;
    std::string shared_arrays;
    std::string offsets;
    for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
      const ir::Array& array = kernel().arrays[i];
      const std::string& name = interface().arrays[i];
      if (array.space == ir::Space::shared) {
        shared_arrays += concat({"  __local ", element_name(array), " ", name, "[",
                                 std::to_string(array.size), "] __attribute__((aligned(16)));\n"});
        continue;
      }
      // Names that come from the kernel have no capitals.
      const std::string offset = "Offset_" + name;
      bindings.push_back(concat({"__global ", pointer(i, "restrict"), ", const ulong ", offset}));
      offsets += concat({"  ", name, " += ", offset, " / sizeof(", element_name(array), ");\n"});
    }
    return concat({"__kernel __attribute__((reqd_work_group_size(",
                   std::to_string(kernel().threads), ", 1, 1))) void ", interface().entry_point,
                   arguments(bindings), " {\n", shared_arrays, offsets,
                   "  const int thread_id = get_local_id(0);\n",
                   "  const int group_id = get_group_id(0);\n"});
  }

  [[nodiscard]] Function function(Op op, Type result, Type /*operand*/) const override {
    const bool real = result == Type::f32;
    // OpenCL promises no accuracy for the native functions; NVIDIA documents theirs.
    const bool native = interface().limits.nvidia_architecture > 0;
    switch (op) {
      case Op::divide:
        return result == Type::i32 ? kQuotient : Function{};
      case Op::remainder:
        return result == Type::i32 ? kModulo : Function{};
      case Op::fma:
        return {"fma"};
      case Op::min:
        return {real ? "fmin" : "min"};
      case Op::max:
        return {real ? "fmax" : "max"};
      case Op::abs:
        return real ? Function{"fabs"} : kAbs;
      case Op::floor:
        return {"floor"};
      case Op::sqrt:
        return {native ? "native_sqrt" : "sqrt"};
      case Op::log2:
        return {native ? "native_log2" : "log2"};
      case Op::exp2:
        return {native ? "native_exp2" : "exp2"};
      case Op::convert:
        return {real ? "convert_float" : result == Type::i32 ? "convert_int" : "convert_uint"};
      case Op::bitcast:
        return {real ? "as_float" : result == Type::i32 ? "as_int" : "as_uint"};
      case Op::half_to_float:
        return kHalfToFloat;
      case Op::float_to_half:
        return kFloatToHalf;
      default:
        return {};
    }
  }

  [[nodiscard]] std::string_view keep_rolled() const override { return "#pragma unroll 1"; }

  [[nodiscard]] std::string barrier(ir::Action action) const override {
    return action == ir::Action::shared_barrier
               ? "barrier(CLK_LOCAL_MEM_FENCE);"
               : "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
  }

  [[nodiscard]] std::string atomic_max(std::string_view element,
                                       std::string_view value) const override {
    return concat({"atomic_max(&", element, ", ", value, ");"});
  }

  [[nodiscard]] std::string atomic_load(std::string_view element) const override {
    return concat({"atomic_or(&", element, ", 0u)"});
  }

  [[nodiscard]] std::string wide_element(int array, const Expression& index,
                                         int width) const override {
    // Unlike vload and vstore, a cast tells the compiler of the alignment.
    const ir::Array& declared = kernel().arrays[array];
    return concat({"*(", declared.space == ir::Space::shared ? "__local " : "__global ",
                   is_read_only(declared) ? "const " : "", element_name(declared, width), "*)&",
                   interface().arrays[array], "[", index.text, "]"});
  }

  [[nodiscard]] std::string vector_maker(Type type, int width) const override {
    return concat({"(", type_name(type, width), ")"});
  }
};

}  // namespace

std::unique_ptr<Dialect> opencl_dialect(const Interface& interface) {
  return std::make_unique<OpenClDialect>(interface);
}

}  // namespace hopsize::gpu::printing
