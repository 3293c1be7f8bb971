#include "gpu/print/print.hpp"

#include <gmock/gmock.h>

#include <locale>

#include "drivers/kernels.hpp"

namespace hopsize::gpu::test {
namespace {

using ir::Float;
using ir::Int;
using testing::HasSubstr;
using testing::Not;

ir::Kernel sum_kernel() {
  ir::Builder builder("Row sums", 32, 4);
  const auto rows = builder.binding<float>("input", ir::Space::input);
  const auto sums = builder.binding<float>("sums", ir::Space::output);
  const Int length = builder.parameter("length");
  const Int row = (builder.group_id() * 32 + builder.thread_id()).named("row");
  builder.comment("Add up the row.");
  const auto sum = builder.variable("sum", Float(0.1F));
  const Int start = row * length;
  builder.loop("column", 0, length, 1, [&](Int column) {
    const Float sample = rows[start + column].named("sample");
    sum.set(sum.get() + (sample - 1234.5F) * 2.0F);
  });
  sums.store(row, sum.get());
  return builder.finish();
}

TEST(Print, ReadsAsWrittenCode) {
  EXPECT_THAT(print(sum_kernel(), Language::cuda), testing::EndsWith(R"(
extern "C" __global__ void __launch_bounds__(32, 4) hopsize_row_sums(
    const float* __restrict__ input_,
    float* __restrict__ sums,
    const int length) {
  const int thread_id = threadIdx.x;
  const int group_id = blockIdx.x;
  const int row = group_id * 32 + thread_id;

  // Add up the row.
  float sum = 0.1f;
  const int v1 = row * length;
  #pragma unroll 1
  for (int column = 0; column < length; column += 1) {
    const float sample_ = input_[v1 + column];
    sum = sum + (sample_ - 1234.5f) * 2.0f;
  }
  sums[row] = sum;
}
)"));
}

TEST(Print, IgnoresTheLocale) {
  struct Commas : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] std::string do_grouping() const override { return "\1"; }
  };
  const std::string plain = print(sum_kernel(), Language::opencl);
  const std::locale previous = std::locale::global(std::locale(std::locale(), new Commas));
  EXPECT_EQ(print(sum_kernel(), Language::opencl), plain);
  std::locale::global(previous);
}

TEST(Print, NativeFunctionsOnlyForNvidia) {
  const ir::Kernel kernel = formula_kernel(rounded_float_formulas);
  EXPECT_THAT(print(kernel, Language::opencl), Not(HasSubstr("native_")));
  EXPECT_THAT(print(kernel, Language::opencl, {.nvidia_architecture = 90}),
              HasSubstr("native_log2("));
}

TEST(Print, CudaSharedMemoryIsDynamicOnlyAbove48KiB) {
  EXPECT_EQ(dynamic_shared_bytes(shared_kernel(64, 48 << 10)), 0);
  EXPECT_EQ(dynamic_shared_bytes(shared_kernel(64, (48 << 10) + 4)), (48 << 10) + 16);
}

TEST(Print, AnOutputThatCrossesABarrierIsNotRestricted) {
  EXPECT_THAT(print(memory_barrier_kernel(), Language::cuda), Not(HasSubstr("restrict")));
}

}  // namespace
}  // namespace hopsize::gpu::test
