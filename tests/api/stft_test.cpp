// Framing, the forward transform and plain spectrograms.

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class StftTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const AnalysisOptions& options,
                                                   const Array& signal) const {
    return near(analyze(options, signal), reference::analyze(options, signal));
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(StftTest);

TEST_P(StftTest, IsAccurateOnSpeech) {
  const Array clips = speech_clips(2, 40000);
  EXPECT_TRUE(matches({}, clips));
  EXPECT_TRUE(matches({.framing = {.n_fft = 1024, .hop_length = 256}}, clips));
  EXPECT_TRUE(matches({.framing = {.n_fft = 400, .hop_length = 160}}, clips));
}

TEST_P(StftTest, IsAccurateOnTheElectrocardiogram) {
  const auto heart = ecg();
  if (!heart) {
    GTEST_SKIP() << "no ECG recording; HOPSIZE_TEST_DATA names its collection";
  }
  EXPECT_TRUE(matches({.framing = {.n_fft = 1024, .hop_length = 256}}, from_rows({*heart})));
}

TEST_P(StftTest, TakesEverySize) {
  std::vector<int> more = {96,    100,   121,          125,       127,   128,   169,  240,  243,
                           256,   257,   320,          343,       480,   512,   625,  800,  882,
                           960,   1000,  1001,         1200,      1280,  1536,  2187, 2206, 2401,
                           3125,  4095,  4099,         4410,      6000,  8192,  8191, 9973, 16384,
                           19683, 32768, 44100,        48000,     65534, 65535, 254,  510,  1022,
                           1177,  2257,  17 * 19 * 23, 251 * 257, 53661, 25964};
  if (holds_the_largest_frames()) {
    more.insert(more.end(), {100003, 1000000, 1 << 20});
  }
  for (int size = 4; size <= (on_gpu() ? 16 : 66); ++size) {
    more.push_back(size);
  }
  for (const int size : sweep({2, 3, 17, 441, 1103, 4096, 65521, 65536}, more)) {
    const int frames = size < 3000 ? 37 : 3;
    const int hop = size / 2 + 1;
    const Framing framing = {.n_fft = size,
                             .hop_length = hop,
                             .window = {.shape = WindowShape::hamming},
                             .padding = Padding::none};
    EXPECT_TRUE(matches({.framing = framing}, noise({1, 1, size + (frames - 1) * hop})))
        << "n_fft " << size;
  }
}

TEST_P(StftTest, GivesTheMagnitudesOfLongFrames) {
  for (const int size : sweep({9600}, {8224, 16384, 44096, 48000})) {
    const Framing framing = {.n_fft = size, .hop_length = size / 4, .win_length = size - 99};
    EXPECT_TRUE(matches({.framing = framing, .spectrum = Spectrum::power, .power = 1},
                        noise({1, 1, 3 * size})))
        << "n_fft " << size;
  }
}

TEST_P(StftTest, TakesEveryHop) {
  for (const int hop : sweep({1, 300}, {2, 7, 63, 64, 65, 5000, 1 << 24})) {
    EXPECT_TRUE(matches({.framing = {.n_fft = 64, .hop_length = hop}}, noise({1, 2, 5003})))
        << "hop " << hop;
  }
}

// With a hop of whole rows, the CPU takes a frame's samples from its neighbour's.
TEST_P(StftTest, SharesSamplesBetweenRowsOfAnyWidth) {
  for (const int size : sweep({1000}, {900, 1500, 1764})) {
    for (const int length : sweep({size - 99}, {size})) {
      const Framing framing = {.n_fft = size, .hop_length = size / 2, .win_length = length};
      EXPECT_TRUE(matches({.framing = framing}, noise({1, 1, 25 * size})))
          << "n_fft " << size << ", win_length " << length;
    }
  }
}

// From three frames over each sample on, the CPU sorts the samples by their phase within the hop.
TEST_P(StftTest, TakesEveryOverlap) {
  for (const int hop : sweep({13}, {3, 4, 5, 8, 16, 30, 31, 32, 33})) {
    for (const int length : sweep({95}, {90, 91, 93, 94, 96})) {
      const Framing framing = {
          .n_fft = 96, .hop_length = hop, .win_length = length, .padding = Padding::none};
      // The last frame ends a tile, and the clip.
      EXPECT_TRUE(matches({.framing = framing}, noise({1, 2, 96 + 47 * hop})))
          << "hop " << hop << ", win_length " << length;
    }
  }
}

TEST_P(StftTest, TakesEveryWindow) {
  const Array clips = speech_clips(1, 700);
  for (const WindowShape shape : {WindowShape::hann, WindowShape::hamming, WindowShape::blackman,
                                  WindowShape::boxcar, WindowShape::povey, WindowShape::kaiser}) {
    for (const bool periodic : {true, false}) {
      const Window window = {.shape = shape, .periodic = periodic, .beta = 8.6};
      EXPECT_TRUE(matches({.framing = {.n_fft = 64, .window = window}}, clips))
          << "window " << static_cast<int>(shape) << ", periodic " << periodic;
    }
  }
  const Window given = {.values = noise({1, 1, 64}).row(0, 0)};
  EXPECT_TRUE(matches({.framing = {.n_fft = 64, .window = given}}, clips));
}

TEST_P(StftTest, AlignsShortWindows) {
  for (const int win_length : sweep({41}, {1, 2, 40, 63})) {
    for (const WindowAlign align : {WindowAlign::center, WindowAlign::left}) {
      const Framing framing = {
          .n_fft = 64, .hop_length = 10, .win_length = win_length, .window_align = align};
      EXPECT_TRUE(matches({.framing = framing}, speech_clips(2, 555)))
          << "win_length " << win_length << ", align " << static_cast<int>(align);
    }
  }
}

// Clips shorter than the padding are reflected many times over.
TEST_P(StftTest, PadsAsNumPyDoes) {
  using enum Padding;
  using enum PadMode;
  const auto cases = sweep<std::pair<Padding, PadMode>>({{center, constant},
                                                         {center, reflect},
                                                         {center, edge},
                                                         {same, reflect},
                                                         {none, constant},
                                                         {kaldi_center, symmetric},
                                                         {kaldi_snip, edge}},
                                                        {{center, symmetric},
                                                         {same, constant},
                                                         {same, edge},
                                                         {same, symmetric},
                                                         {kaldi_center, constant},
                                                         {kaldi_center, reflect},
                                                         {kaldi_center, edge}});
  for (const auto& [padding, mode] : cases) {
    for (const int n_fft : sweep({32}, {33})) {
      const AnalysisOptions options = {.framing = {.n_fft = n_fft,
                                                   .hop_length = 5,
                                                   .win_length = 28,
                                                   .window = {.shape = WindowShape::hamming},
                                                   .preemphasis = 0.5,
                                                   .padding = padding,
                                                   .pad_mode = mode},
                                       .spectrum = Spectrum::none};
      const Analysis plan(options, device());
      for (const int samples : {0, 1, 2, 3, 4, 5, 7, 15, 16, 17, 27, 28, 31, 32, 33, 37, 400}) {
        const Array clips = noise({1, 2, samples});
        EXPECT_TRUE(near(run(plan, clips), reference::analyze(options, clips)))
            << "padding " << static_cast<int>(padding) << ", mode " << static_cast<int>(mode)
            << ", n_fft " << n_fft << ", samples " << samples;
      }
    }
  }
}

TEST_P(StftTest, GivesFramesOfKnownValues) {
  const AnalysisOptions options = {.framing = {.n_fft = 4,
                                               .hop_length = 2,
                                               .window = {.values = {1, 1, 1, 2}},
                                               .pad_mode = PadMode::reflect},
                                   .spectrum = Spectrum::none};
  EXPECT_TRUE(same_bits(analyze(options, from_rows({{1, 2, 3, 4, 5}})),
                        from_rows({{3, 2, 1, 4}, {1, 2, 3, 8}, {3, 4, 5, 8}})));
}

TEST_P(StftTest, ConditionsEachFrame) {
  Array clips = noise({1, 2, 1500});
  for (std::int64_t n = 0; n < 1500; ++n) {
    clips.at(0, 0, n) = static_cast<float>(clips.at(0, 0, n).real() + n / 1024.0);
  }
  const auto check = [&](Detrend detrend, double frame_preemphasis, Spectrum spectrum) {
    const Framing framing = {.n_fft = 128,
                             .hop_length = 50,
                             .win_length = 100,
                             .input_scale = 3,
                             .pad_mode = PadMode::reflect,
                             .detrend = detrend,
                             .frame_preemphasis = frame_preemphasis};
    EXPECT_TRUE(matches({.framing = framing, .spectrum = spectrum}, clips))
        << "detrend " << static_cast<int>(detrend) << ", frame_preemphasis " << frame_preemphasis;
  };
  check(Detrend::constant, 0, Spectrum::complex);
  check(Detrend::linear, 0.97, Spectrum::complex);
  check(Detrend::none, 0.97, Spectrum::none);
  if (thorough()) {
    check(Detrend::linear, 0, Spectrum::none);
    check(Detrend::constant, 0.97, Spectrum::power);
  }
}

TEST_P(StftTest, PreemphasisLeavesZeroPaddingZero) {
  const AnalysisOptions options = {.framing = {.n_fft = 4,
                                               .hop_length = 2,
                                               .window = {.shape = WindowShape::boxcar},
                                               .preemphasis = 0.5},
                                   .spectrum = Spectrum::none};
  EXPECT_TRUE(
      near(analyze(options, from_rows({{2, 4}})), from_rows({{0, 0, 2, 3}, {2, 3, 0, 0}}), 0));
}

TEST_P(StftTest, TakesEveryPower) {
  const Array clips = from_rows({speech(5000), Samples(5000)});
  for (const double power : sweep({1.0, 2.0, 0.6}, {0.5, 1.5, 3.0, 4.0})) {
    for (const double epsilon : sweep({0.0}, {1e-3})) {
      const AnalysisOptions options = {.framing = {.n_fft = 256},
                                       .spectrum = Spectrum::power,
                                       .power = power,
                                       .power_epsilon = epsilon};
      // A root magnifies the error of the faintest bins of speech, so noise stands in for it.
      const Array& input =
          power < 1 ? from_rows({noise({1, 1, 5000}).row(0, 0), Samples(5000)}) : clips;
      EXPECT_TRUE(matches(options, input)) << "power " << power << ", epsilon " << epsilon;
    }
  }
}

TEST_P(StftTest, SplitsLongClipsAndLargeBatches) {
  const AnalysisOptions options = {
      .framing = {.n_fft = 64, .hop_length = 48, .preemphasis = 0.9, .pad_mode = PadMode::reflect}};
  const Analysis plan(options, device());
  for (const Shape& shape : {Shape{1, 2, 1100003}, Shape{1, 5001, 230}}) {
    const Array clips = noise(shape);
    const Array expected = reference::analyze(options, clips);
    const Array on_host = run(plan, clips, {.out_type = DataType::complex64});
    EXPECT_TRUE(near(on_host, expected));
    if (on_gpu()) {
      const Call call = {.out_type = DataType::complex64, .in = kInBuffer, .out = kInBuffer};
      EXPECT_TRUE(same_bits(run(plan, clips, call), on_host));
    }
  }
}

}  // namespace
}  // namespace hopsize::test
