// The rule's shapes for cards that we cannot run, as NVIDIA's assembler sees them.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "gpu/drivers/cuda/nvrtc.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/print/print.hpp"
#include "hopsize/hopsize.hpp"
#include "support/backends.hpp"
#include "support/paper_card.hpp"

namespace hopsize::test {
namespace {

/// One of a CUBIN's records about its function: a tag, a length of 8, a symbol and the value.
int cubin_record(const std::vector<std::byte>& cubin, int attribute) {
  const std::array head = {std::byte{4}, std::byte(attribute), std::byte{8}, std::byte{0}};
  const auto found = std::ranges::find_end(cubin, head);
  int value = -1;
  if (!found.empty()) {
    std::memcpy(&value, &found[0] + 8, 4);
  }
  return value;
}

class OtherCardsTest : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(, OtherCardsTest, ::testing::Values(75, 86, 89, 120));

TEST_P(OtherCardsTest, TheGroupsFitAndHardlySpill) {
  if (!flag("HOPSIZE_TEST_NVRTC")) {
    GTEST_SKIP() << "HOPSIZE_TEST_NVRTC compiles kernels for other cards";
  }
  constexpr int kStackBytes = 0x12;
  constexpr int kRegisters = 0x2f;
  const auto card = std::make_shared<PaperCard>(GetParam());
  const Device device(gpu::make_engine(card, card->limits()));
  std::vector<float> samples(48000);
  for (const char* name : {"hifigan", "whisper-128", "kaldi-fbank"}) {
    const Analysis plan(preset(name), device);
    const Shape shape = plan.output_shape(1, std::ssize(samples));
    std::vector<float> features(element_count(shape));
    plan.run(view(samples), view(features, shape));
  }
  const gpu::Multiprocessor& unit = card->limits().multiprocessor;
  std::erase_if(card->kernels, [](const auto& kernel) { return kernel.resident_groups == 0; });
  ASSERT_EQ(card->kernels.size(), 3);
  for (const gpu::ir::Kernel& kernel : card->kernels) {
    const std::vector<std::byte> cubin =
        gpu::Nvrtc(GetParam()).compile(print(kernel, gpu::Language::cuda, card->limits()));
    const int groups = kernel.resident_groups;
    const auto tile =
        std::ranges::find(kernel.arrays, gpu::ir::Space::shared, &gpu::ir::Array::space);
    EXPECT_LE(groups * (4 * tile->size + unit.bytes_kept_for_group), unit.shared_bytes);
    EXPECT_LE(groups * kernel.threads, unit.threads);
    EXPECT_GE(groups * kernel.threads, 192);
    EXPECT_GE(cubin_record(cubin, kRegisters), 32);
    EXPECT_LE(groups * kernel.threads * cubin_record(cubin, kRegisters), unit.registers);
    EXPECT_LE(static_cast<unsigned>(cubin_record(cubin, kStackBytes)), 32U);
  }
}

TEST(OtherCards, GatheredSpectraLeaveRoomForThreads) {
  for (const int n_fft : {400, 512, 1000, 1024, 1920, 2048, 4096}) {
    const auto card = std::make_shared<PaperCard>(90);
    const Analysis plan({.framing = {n_fft, n_fft / 4},
                         .spectrum = Spectrum::power,
                         .layout = Layout::frames_last,
                         .descriptors = {.spectral_centroid = true}},
                        Device(gpu::make_engine(card, card->limits())));
    std::vector<float> samples(48000);
    const Shape shape = plan.output_shape(1, std::ssize(samples));
    std::vector<float> centroids(element_count(shape));
    plan.run(view(samples), view(centroids, shape));
    ASSERT_EQ(card->kernels.size(), 1);
    EXPECT_GE(card->kernels[0].resident_groups * card->kernels[0].threads, 384) << n_fft;
  }
}

TEST(OtherCards, TheInversePrefetchesHalfPrecisionParts) {
  const auto card = std::make_shared<PaperCard>(90);
  const Synthesis plan({.n_fft = 64}, Device(gpu::make_engine(card, card->limits())));
  std::vector<std::uint16_t> halves(40 * 33);
  const View part = {.data = halves.data(), .type = DataType::float16, .shape = {1, 40, 33}};
  std::vector<float> samples(plan.samples(40));
  plan.run_polar(part, part, view(samples), MagnitudeScale::log);
  ASSERT_EQ(card->kernels.size(), 1);
  const std::string source = print(card->kernels[0], gpu::Language::cuda, card->limits());
  EXPECT_NE(source.find("(&second_part["), std::string::npos);
  if (flag("HOPSIZE_TEST_NVRTC")) {
    EXPECT_FALSE(gpu::Nvrtc(90).compile(source).empty());
  }
}

}  // namespace
}  // namespace hopsize::test
