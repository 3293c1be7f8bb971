#include <gmock/gmock.h>

#include <fstream>

#include "gpu/gpu_engine.hpp"
#include "gpu/tuning/saved_shapes.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using gpu::parse_tuned_shape;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kShape = "filterbank 400 frames 16x25 8 96 2 3 frames";
constexpr gpu::Limits kHopper = {.max_threads = 1024,
                                 .max_shared_bytes = 227 << 10,
                                 .nvidia_architecture = 90,
                                 .bounds_registers = true};

std::vector<gpu::SavedShape> read_text(const std::string& text) {
  const std::string file = ::testing::TempDir() + "hopsize-shapes-" + std::to_string(getpid());
  std::ofstream(file) << text;
  const std::unique_ptr<const char, int (*)(const char*)> remover(file.c_str(), std::remove);
  return gpu::read_shapes(file);
}

TEST(TunedShapes, TheFirstFormatIsReadAsEditorsSaveIt) {
  const std::string clean =
      std::string("hopsize-shapes 1\ncuda Some Card (sm_90)\t") + kShape + "\n";
  EXPECT_EQ(gpu::shapes_text(read_text(clean)), clean);
  const std::string edited =
      std::string("\xEF\xBB\xBFhopsize-shapes 1\r\n\r\ncuda Some Card (sm_90)\t") + kShape + " \r";
  EXPECT_EQ(gpu::shapes_text(read_text(edited)), clean);
}

TEST(TunedShapes, OnlyPartsThatTakeTurnsNeedTheSecondFormat) {
  const std::string text =
      "hopsize-shapes 2\ncard\tfilterbank 400 frames 20x20jt 8 96 2 3 frames\n";
  std::vector<gpu::SavedShape> shapes = read_text(text);
  EXPECT_EQ(gpu::shapes_text(shapes), text);
  gpu::add_shape(shapes, {"card", parse_tuned_shape(kShape)});
  EXPECT_EQ(gpu::shapes_text(shapes), std::string("hopsize-shapes 1\ncard\t") + kShape + "\n");
}

TEST(TunedShapes, ABadLineIsNamed) {
  EXPECT_THAT([] { read_text("hopsize-shapes 3\n"); },
              ThrowsMessage<DeviceError>(HasSubstr("line 1")));
  for (const char* shape :
       {"filterbank 400 frames 16x24 8 96 2 3 frames",
        "filterbank 400 frames 16x25 7 96 2 3 frames",
        "filterbank 400 frames 16x25 0 96 1 3 frames",
        "filterbank 400 frames 1x20x20 8 96 1 3 frames", "filterbank 400 frames 16x25 8 96 2 3",
        "filterbank 400 frames 25x16j 8 96 2 3 frames",
        "filterbank 400 frames 16x5x5j 8 96 2 3 frames",
        "filterbank 400 frames 16x5x5t 8 96 2 3 frames",
        "filterbank 400 frames 20x20t 8 64 2 3 frames",
        "synthesis 400 frames 20x20t 8 96 2 3 frames",
        "synthesis 400 frames 16x25j 8 96 2 3 frames", "mel 400 frames 16x25 8 96 2 3 frames",
        ""}) {
    EXPECT_THAT([&] { read_text(std::string("hopsize-shapes 1\ncard\t") + shape); },
                ThrowsMessage<DeviceError>(HasSubstr("line 2")))
        << shape;
  }
}

TEST(TunedShapes, ASavedShapeComesFirstAndLendsItsRadicesToTheOtherLayout) {
  const std::vector saved = {parse_tuned_shape(kShape)};
  for (const bool frames_contiguous : {true, false}) {
    const gpu::TileRequest request = {400, 160, gpu::TileUse::filterbank, frames_contiguous};
    const std::vector<gpu::TileShape> shapes = gpu::tile_shapes(request, kHopper, saved);
    EXPECT_EQ(shapes.front() == saved[0].shape, frames_contiguous);
    for (const gpu::TileShape& shape : shapes) {
      EXPECT_TRUE(shape.has_radices_of(saved[0].shape));
    }
  }
}

TEST(TunedShapes, ANewWinnerReplacesOnlyWhatItContradicts) {
  std::vector<gpu::SavedShape> shapes = {
      {"a", parse_tuned_shape("filterbank 400 bins 20x20 8 96 2 3 frames")},
      {"a", parse_tuned_shape("spectra 400 bins 20x20 8 96 2 3 frames")},
      {"b", parse_tuned_shape(kShape)}};
  gpu::add_shape(shapes, {"a", parse_tuned_shape(kShape)});
  gpu::add_shape(shapes, {"a", parse_tuned_shape(kShape)});
  ASSERT_EQ(shapes.size(), 3);
  EXPECT_EQ(shapes[0].tuned.use, gpu::TileUse::spectra);
  EXPECT_EQ(shapes[1].hardware, "b");
}

class ShapesTest : public BackendTest {
 protected:
  /// With the padding of a clip's ends read in a loop, as it is for long columns.
  [[nodiscard]] Device with_shape(int n_fft, const std::string& text) const {
    const gpu::TileShape shape =
        parse_tuned_shape("spectra " + std::to_string(n_fft) + " bins " + text).shape;
    gpu::Limits own = limits();
    own.quick_launches = false;
    return Device(gpu::make_engine(driver(), own, [shape](auto&) { return std::vector{shape}; }));
  }
};
INSTANTIATE_TEST_SUITE_P(, ShapesTest, ::testing::Values("cuda", "hopper"),
                         [](const auto& backend) { return backend.param; });

// The rule is fitted and tested with the table, and CUDA asks the card.
TEST_P(ShapesTest, TheCardAgreesWithTheTableOfMultiprocessors) {
  if (GetParam() != "cuda") {
    GTEST_SKIP() << "only CUDA reports a multiprocessor";
  }
  const gpu::Multiprocessor card = limits().multiprocessor;
  const gpu::Multiprocessor table =
      gpu::nvidia_multiprocessor(limits().nvidia_architecture, card.count);
  EXPECT_EQ(card.registers, table.registers);
  EXPECT_EQ(card.threads, table.threads);
  EXPECT_EQ(card.shares_cache, table.shares_cache);
}

TEST_P(ShapesTest, OnlyTheRadicesDecideTheBits) {
  const AnalysisOptions options = {.framing = {.n_fft = 64},
                                   .spectrum = Spectrum::power,
                                   .mel = MelFilters{.n_mels = 16},
                                   .layout = Layout::frames_last};
  const Array signal = speech_clips(2, 1000);
  const auto run_with = [&](const std::string& text) {
    const gpu::TileShape shape = parse_tuned_shape("filterbank 64 frames 8x8 " + text).shape;
    const Device forced(
        gpu::make_engine(driver(), limits(), [&](auto&) { return std::vector{shape}; }));
    return run(Analysis(options, forced), signal);
  };
  const Array unrolled = run_with("32 160 2 1 frames");
  EXPECT_TRUE(near(unrolled, reference::analyze(options, signal)));
  EXPECT_TRUE(same_bits(run_with("3 32 1 1 bins"), unrolled));
}

TEST_P(ShapesTest, FiltersOfSeveralSegmentsKeepTheirBits) {
  const AnalysisOptions options = {
      .framing = {.n_fft = 128}, .spectrum = Spectrum::power, .mel = MelFilters{.n_mels = 7}};
  const Array signal = speech_clips(1, 1200);
  const auto run_with = [&](const std::string& text) {
    const gpu::TileShape shape = parse_tuned_shape("filterbank 128 bins 16x8j " + text).shape;
    const Device forced(
        gpu::make_engine(driver(), limits(), [&](auto&) { return std::vector{shape}; }));
    return run(Analysis(options, forced), signal);
  };
  const Array immediate = run_with("16 64 1 1 frames");
  EXPECT_TRUE(near(immediate, reference::analyze(options, signal)));
  EXPECT_TRUE(same_bits(run_with("8 32 1 1 frames"), immediate));
}

TEST_P(ShapesTest, PartsThatTakeTurnsKeepTheBits) {
  struct Case {
    AnalysisOptions options;
    std::string shape;
  };
  const Framing conditioned = {.n_fft = 64,
                               .hop_length = 11,
                               .win_length = 50,
                               .detrend = Detrend::constant,
                               .frame_preemphasis = 0.97};
  const std::vector<Case> cases = {
      {{.framing = {.n_fft = 56, .pad_mode = PadMode::reflect}}, "8x7jt 4 32 2 1 frames"},
      {{.framing = {.n_fft = 36}, .spectrum = Spectrum::power}, "9x4t 5 32 1 1 bins"},
      // Each thread has several columns, and the last round is not full.
      {{.framing = conditioned, .spectrum = Spectrum::power, .mel = MelFilters{.n_mels = 16}},
       "8x8jt 7 32 1 1 frames"}};
  const Array signal = speech_clips(2, 500);
  for (const auto& [options, shape] : cases) {
    SCOPED_TRACE(shape);
    std::string at_once = shape;
    std::erase(at_once, 't');
    const int n_fft = options.framing.n_fft;
    const Call call = {.out_type = options.spectrum == Spectrum::complex ? DataType::complex64
                                                                         : DataType::float32};
    const Array result = run(Analysis(options, with_shape(n_fft, shape)), signal, call);
    EXPECT_TRUE(near(result, reference::analyze(options, signal)));
    EXPECT_TRUE(
        same_bits(result, run(Analysis(options, with_shape(n_fft, at_once)), signal, call)));
  }
  const auto psd_with = [&](const char* shape) {
    return run(Welch({.nperseg = 64}, with_shape(64, shape)), signal);
  };
  EXPECT_TRUE(same_bits(psd_with("8x8jt 4 32 2 1 frames"), psd_with("8x8j 4 32 2 1 frames")));
}

TEST_P(ShapesTest, FiltersMayEndAtAnyBin) {
  const Array signal = noise({1, 1, 400});
  for (const auto& [radices, last_bin] : {std::pair{"8x8j", 15}, std::pair{"8x8j", 16},
                                          std::pair{"8x8", 31}, std::pair{"4x4x4", 15}}) {
    const AnalysisOptions options = {.framing = {.n_fft = 64},
                                     .spectrum = Spectrum::power,
                                     .filters = {{0, {1, 2, 3, 4}}, {last_bin - 3, {4, 3, 2, 1}}}};
    const Device forced = with_shape(64, radices + std::string(" 32 160 1 1 frames"));
    EXPECT_TRUE(near(run(Analysis(options, forced), signal), reference::analyze(options, signal)))
        << radices << ", " << last_bin;
  }
}

TEST_P(ShapesTest, ADctHasTheSameBitsInEitherLayout) {
  const Array signal = speech_clips(2, 5000);
  for (const int mels : {70, 9}) {
    const AnalysisOptions options = {.framing = {.n_fft = 256, .hop_length = 32},
                                     .spectrum = Spectrum::power,
                                     .mel = MelFilters{.n_mels = mels},
                                     .log = Logarithm{.floor = 1e-10, .top = 8},
                                     .cepstrum = Cepstrum{.n_mfcc = 5}};
    const Device forced = with_shape(256, "4x4x4x4 2 96 1 1 frames");
    const Array from_tables = run(Analysis(options, forced), signal);
    const Array by_frame = run(Analysis(options, forced), signal, {.out = {.order = {0, 2, 1}}});
    EXPECT_TRUE(near(by_frame, reference::analyze(options, signal), 2e-5)) << mels;
    EXPECT_TRUE(same_bits(by_frame, from_tables)) << mels;
  }
}

TEST_P(ShapesTest, AConvolutionSavedForAPrimeFactorStillRuns) {
  const Array signal = noise({1, 1, 200});
  for (const auto& [n_fft, radices] : {std::pair{17, "1x32"}, std::pair{34, "1x8x8"}}) {
    const gpu::TileShape shape = parse_tuned_shape("spectra " + std::to_string(n_fft) + " bins " +
                                                   radices + " 4 64 1 1 frames")
                                     .shape;
    const Device forced(
        gpu::make_engine(driver(), limits(), [&](auto&) { return std::vector{shape}; }));
    const AnalysisOptions options = {.framing = {.n_fft = n_fft}};
    EXPECT_TRUE(near(run(Analysis(options, forced), signal, {.out_type = DataType::complex64}),
                     reference::analyze(options, signal)));
  }
}

TEST_P(ShapesTest, JoinedEndsGiveEveryBin) {
  const Array signal = noise({1, 2, 1000});
  for (const auto& [n_fft, radices] :
       {std::pair{64, "8x8j"}, std::pair{30, "6x5j"}, std::pair{144, "4x36j"}}) {
    const std::string text =
        "spectra " + std::to_string(n_fft) + " bins " + radices + " 6 64 2 1 frames";
    const gpu::TunedShape tuned = parse_tuned_shape(text);
    EXPECT_EQ(gpu::to_text(tuned), text);
    const Device forced(
        gpu::make_engine(driver(), limits(), [&](auto&) { return std::vector{tuned.shape}; }));
    const AnalysisOptions options = {.framing = {.n_fft = n_fft}, .spectrum = Spectrum::complex};
    EXPECT_TRUE(near(run(Analysis(options, forced), signal, {.out_type = DataType::complex64}),
                     reference::analyze(options, signal)))
        << text;
  }
}

}  // namespace
}  // namespace hopsize::test
