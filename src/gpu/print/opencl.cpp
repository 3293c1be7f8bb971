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

Words opencl_words(const Limits& limits) {
  // OpenCL promises no accuracy for the native functions; NVIDIA documents theirs.
  const bool native = limits.nvidia_architecture > 0;
  return {.functions = {{{Op::divide, Type::i32}, kQuotient},
                        {{Op::remainder, Type::i32}, kModulo},
                        {{Op::min, Type::f32}, {"fmin"}},
                        {{Op::max, Type::f32}, {"fmax"}},
                        {{Op::abs, Type::f32}, {"fabs"}},
                        {{Op::abs, Type::i32}, kAbs},
                        {{Op::sqrt}, {native ? "native_sqrt" : "sqrt"}},
                        {{Op::rsqrt}, {native ? "native_rsqrt" : "rsqrt"}},
                        {{Op::log2}, {native ? "native_log2" : "log2"}},
                        {{Op::exp2}, {native ? "native_exp2" : "exp2"}},
                        {{Op::convert, Type::f32}, {"convert_float"}},
                        {{Op::convert, Type::i32}, {"convert_int"}},
                        {{Op::convert, Type::u32}, {"convert_uint"}},
                        {{Op::bitcast, Type::f32}, {"as_float"}},
                        {{Op::bitcast, Type::i32}, {"as_int"}},
                        {{Op::bitcast, Type::u32}, {"as_uint"}},
                        {{Op::half_to_float}, kHalfToFloat},
                        {{Op::float_to_half}, kFloatToHalf}},
          .shared_barrier = "barrier(CLK_LOCAL_MEM_FENCE);",
          .memory_barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
          .atomic_max = "atomic_max(&{}, {});",
          .atomic_load = "atomic_or(&{}, 0u)",
          .vector_maker = "({})",
          .keep_rolled = "#pragma unroll 1"};
}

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

  [[nodiscard]] std::string wide_element(int array, const Expression& index,
                                         int width) const override {
    // Unlike vload and vstore, a cast tells the compiler of the alignment.
    const ir::Array& declared = kernel().arrays[array];
    return concat({"*(", declared.space == ir::Space::shared ? "__local " : "__global ",
                   declared.is_read_only() ? "const " : "", element_name(declared, width), "*)&",
                   interface().arrays[array], "[", index.text, "]"});
  }
};

}  // namespace

std::unique_ptr<Dialect> opencl_dialect(const Interface& interface) {
  return std::make_unique<OpenClDialect>(interface, opencl_words(interface.limits));
}

}  // namespace hopsize::gpu::printing
