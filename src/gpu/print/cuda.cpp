#include "gpu/print/dialect.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu {
namespace printing {
namespace {

using ir::Op;
using ir::Type;

constexpr int kMaxStaticSharedBytes = 48 << 10;

constexpr Function kQuotient = {
    "quotient", "__device__ inline int quotient(int a, int b) { return uint(a) / uint(b); }"};
constexpr Function kModulo = {
    "modulo", "__device__ inline int modulo(int a, int b) { return uint(a) % uint(b); }"};
constexpr Function kSqrt = {"fast_sqrt", R"(__device__ inline float fast_sqrt(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
})"};
constexpr Function kRsqrt = {"fast_rsqrt", R"(__device__ inline float fast_rsqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
})"};
constexpr Function kLog2 = {"fast_log2", R"(__device__ inline float fast_log2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
})"};
constexpr Function kExp2 = {"fast_exp2", R"(__device__ inline float fast_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
})"};
constexpr Function kHalfToFloat = {"half_to_float",
                                   R"(__device__ inline float half_to_float(uint bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(ushort(bits)));
  return x;
})"};
constexpr Function kFloatToHalf = {"float_to_half",
                                   R"(__device__ inline uint float_to_half(float x) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
})"};

Words cuda_words() {
  return {.functions = {{{Op::divide, Type::i32}, kQuotient},
                        {{Op::remainder, Type::i32}, kModulo},
                        {{Op::fma}, {"fmaf"}},
                        {{Op::min, Type::f32}, {"fminf"}},
                        {{Op::max, Type::f32}, {"fmaxf"}},
                        {{Op::abs, Type::f32}, {"fabsf"}},
                        {{Op::floor}, {"floorf"}},
                        {{Op::sqrt}, kSqrt},
                        {{Op::rsqrt}, kRsqrt},
                        {{Op::log2}, kLog2},
                        {{Op::exp2}, kExp2},
                        {{Op::bitcast, Type::f32, Type::i32}, {"__int_as_float"}},
                        {{Op::bitcast, Type::f32, Type::u32}, {"__uint_as_float"}},
                        {{Op::bitcast, Type::i32, Type::f32}, {"__float_as_int"}},
                        {{Op::bitcast, Type::u32, Type::f32}, {"__float_as_uint"}},
                        {{Op::half_to_float}, kHalfToFloat},
                        {{Op::float_to_half}, kFloatToHalf}},
          .shared_barrier = "__syncthreads();",
          .memory_barrier = "__syncthreads();",
          .atomic_max = "atomicMax(&{}, {});",
          .atomic_load = "*(volatile uint*)&{}",
          .prefetch = R"(asm volatile("prefetch.global.L2 [%0];" :: "l"(&{}));)",
          .vector_maker = "make_{}",
          .keep_rolled = "#pragma unroll 1"};
}

/// Rounded up to keep the next array aligned.
int shared_bytes(const ir::Array& array) {
  const int bytes = array.size * (array.element == ir::Element::u16 ? 2 : 4);
  return array.space == ir::Space::shared ? (bytes + 15) / 16 * 16 : 0;
}

class CudaDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string preamble() const override {
    return "// Compile with --fmad=false: every fused multiply-add is written out.\n"
           "typedef unsigned int uint;\n"
           "typedef unsigned short ushort;\n";
  }

  [[nodiscard]] std::string opening() const override {
    std::vector<std::string> bindings;
    for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
      if (kernel().arrays[i].space != ir::Space::shared) {
        bindings.push_back(pointer(i, "__restrict__"));
      }
    }
    const int resident = kernel().resident_groups;
    return concat({"extern \"C\" __global__ void __launch_bounds__(",
                   std::to_string(kernel().threads), resident > 0 ? ", " : "",
                   resident > 0 ? std::to_string(resident) : "", ") ", interface().entry_point,
                   arguments(bindings), " {\n", shared_arrays(),
                   "  const int thread_id = threadIdx.x;\n  const int group_id = blockIdx.x;\n"});
  }

  [[nodiscard]] std::string wide_element(int array, const Expression& index,
                                         int width) const override {
    return concat({"*(", kernel().arrays[array].is_read_only() ? "const " : "",
                   element_name(kernel().arrays[array], width), "*)&", interface().arrays[array],
                   "[", index.text, "]"});
  }

 private:
  [[nodiscard]] std::string shared_arrays() const {
    const int dynamic_bytes = dynamic_shared_bytes(kernel());
    std::string text;
    if (dynamic_bytes > 0) {
      text = concat({"  extern __shared__ float4 shared_memory[];  // Launch with ",
                     std::to_string(dynamic_bytes), " bytes.\n"});
    }
    int offset = 0;
    for (int i = 0; i < std::ssize(kernel().arrays); ++i) {
      const ir::Array& array = kernel().arrays[i];
      if (array.space != ir::Space::shared) {
        continue;
      }
      const std::string type = element_name(array);
      const std::string& name = interface().arrays[i];
      text += dynamic_bytes > 0 ? concat({"  ", type, "* const ", name, " = (", type,
                                          "*)&shared_memory[", std::to_string(offset / 16), "];\n"})
                                : concat({"  __shared__ __align__(16) ", type, " ", name, "[",
                                          std::to_string(array.size), "];\n"});
      offset += shared_bytes(array);
    }
    return text;
  }
};

}  // namespace

std::unique_ptr<Dialect> cuda_dialect(const Interface& interface) {
  return std::make_unique<CudaDialect>(interface, cuda_words());
}

}  // namespace printing

int dynamic_shared_bytes(const ir::Kernel& kernel) {
  int bytes = 0;
  for (const ir::Array& array : kernel.arrays) {
    bytes += printing::shared_bytes(array);
  }
  return bytes > printing::kMaxStaticSharedBytes ? bytes : 0;
}

}  // namespace hopsize::gpu
