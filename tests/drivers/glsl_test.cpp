#include <gtest/gtest.h>

#include <set>

#include "drivers/kernels.hpp"
#include "gpu/drivers/vulkan/glsl_compiler.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu::test {
namespace {

// From the SPIR-V specification.
constexpr std::uint32_t kMagic = 0x07230203;
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kOpDecorate = 71;
constexpr std::uint32_t kNoContraction = 42;
constexpr std::uint32_t kOpFAdd = 129;
constexpr std::uint32_t kOpFSub = 131;
constexpr std::uint32_t kOpFMul = 133;

TEST(GlslCompiler, CompilesEveryOperationWithoutADevice) {
  for (const ir::Kernel& kernel : all_kernels({})) {
    EXPECT_EQ(compile_glsl(print(kernel, Language::glsl)).at(0), kMagic) << kernel.name;
  }
}

TEST(GlslCompiler, WideAccessesToSharedMemoryGetViewsWhereTheDeviceHasThem) {
  const Limits limits = {.wide_access = true, .shared_views = true};
  EXPECT_NE(print(wide_kernel(), Language::glsl, limits).find("shared Shared4"), std::string::npos);
  for (const ir::Kernel& kernel : all_kernels(limits)) {
    EXPECT_EQ(compile_glsl(print(kernel, Language::glsl, limits)).at(0), kMagic) << kernel.name;
  }
}

// A driver that happens not to contract would hide a missing `precise` from the other tests.
TEST(GlslCompiler, AllFloatArithmeticIsMarkedAgainstContraction) {
  const std::vector<std::uint32_t> words =
      compile_glsl(print(formula_kernel(ordered_float_formulas), Language::glsl));
  std::set<std::uint32_t> marked;
  int operations = 0;
  for (std::size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    const std::uint32_t code = words[at] & 0xffff;
    if (code == kOpDecorate && words[at + 2] == kNoContraction) {
      marked.insert(words[at + 1]);
    } else if (code == kOpFAdd || code == kOpFSub || code == kOpFMul) {
      EXPECT_TRUE(marked.contains(words[at + 2])) << "operation " << operations;
      ++operations;
    }
  }
  EXPECT_GT(operations, 15);
}

}  // namespace
}  // namespace hopsize::gpu::test
