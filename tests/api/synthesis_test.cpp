// The inverse STFT and the bare transforms.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class SynthesisTest : public BackendTest {
 protected:
  [[nodiscard]] ::testing::AssertionResult matches(const SynthesisOptions& options,
                                                   std::int64_t frames) const {
    const Array spectra = complex_noise({2, frames, options.n_fft / 2 + 1});
    return near(run(Synthesis(options, device()), spectra),
                reference::synthesize(options, spectra));
  }

  [[nodiscard]] Array round_trip(int n_fft, int hop, const Array& clips) const {
    const Array spectra = analyze({.framing = {.n_fft = n_fft, .hop_length = hop}}, clips);
    return run(Synthesis({.n_fft = n_fft, .hop_length = hop}, device()), spectra, clips.shape[2]);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(SynthesisTest);

TEST_P(SynthesisTest, GivesSpeechBackAtItsOwnLevel) {
  const Array clips = speech_clips(2, 20000);
  EXPECT_TRUE(near(round_trip(1024, 256, clips), clips));
  EXPECT_TRUE(near(round_trip(20, 5, clips), clips));
  EXPECT_TRUE(near(round_trip(1103, 275, clips), clips));
}

TEST_P(SynthesisTest, TakesEverySize) {
  std::vector<int> more = {64,   100,  127,  243,  256,  343,   400,   441,   512,  1001,
                           2048, 2206, 4099, 8192, 9973, 16384, 44100, 65521, 65535};
  for (int size = 4; size <= (on_gpu() ? 9 : 40); ++size) {
    more.push_back(size);
  }
  more.insert(more.end(), {20, 254, 510, 1022, 1177, 2257, 20011, 48000, 53661, 25964});
  if (holds_the_largest_frames()) {
    more.push_back(1 << 20);
  }
  for (const int size : sweep({2, 3, 4096, 9600, 65536}, more)) {
    EXPECT_TRUE(matches({.n_fft = size, .window = hamming()}, size < 3000 ? 41 : 3))
        << "n_fft " << size;
  }
}

TEST_P(SynthesisTest, TakesEveryHop) {
  for (const int hop : sweep({1, 27, 64}, {2, 16, 32, 33, 63})) {
    EXPECT_TRUE(matches({.n_fft = 64, .hop_length = hop, .window = hamming()}, 150))
        << "hop " << hop;
  }
}

TEST_P(SynthesisTest, HundredsOfOverlapsAreRightUnlessTheDriverCutsLoops) {
  try {
    EXPECT_TRUE(matches({.n_fft = 512, .hop_length = 1, .window = hamming()}, 1100));
    if (thorough() && holds_the_largest_frames()) {
      EXPECT_TRUE(matches({.n_fft = 2048, .hop_length = 3, .window = hamming()}, 700));
    }
  } catch (const DeviceError& refusal) {
    EXPECT_TRUE(on_gpu() && limits().cuts_loops);
    EXPECT_THAT(refusal.what(), ::testing::HasSubstr("loops after 65535 turns"));
  }
}

TEST_P(SynthesisTest, TrimsAsEachPaddingSays) {
  for (const WindowAlign align : {WindowAlign::center, WindowAlign::left}) {
    for (const Padding padding : {Padding::center, Padding::none, Padding::same}) {
      const SynthesisOptions options = {64, 11, 45, hamming(), align, padding};
      const Synthesis plan(options, device());
      for (const int frames : {0, 1, 2, 5, 70}) {
        const Array spectra = complex_noise({2, frames, 33});
        for (const auto length : {std::optional<std::int64_t>(), {0}, {50}, {1000}}) {
          EXPECT_TRUE(
              near(run(plan, spectra, length), reference::synthesize(options, spectra, length)))
              << "align " << static_cast<int>(align) << ", padding " << static_cast<int>(padding)
              << ", " << frames << " frames, length " << length.value_or(-1);
        }
      }
    }
  }
}

TEST_P(SynthesisTest, HonorsLengthExactly) {
  const Array clip = speech_clips(1, 150079);
  const AnalysisOptions forward = {.framing = {.n_fft = 512, .hop_length = 320}};
  const Array spectra = rounded(reference::analyze(forward, clip), DataType::complex64);
  ASSERT_EQ(spectra.shape[1], 469);
  const Array back = run(Synthesis({.n_fft = 512, .hop_length = 320}, device()), spectra, 150079);
  ASSERT_EQ(back.shape, clip.shape);
  // The last frame is centred on sample 149760, and its window ends 256 samples later.
  EXPECT_TRUE(near(part(back, {}, {1, 1, 149900}), part(clip, {}, {1, 1, 149900})));
  EXPECT_TRUE(same_bits(part(back, {0, 0, 150016}, {1, 1, 63}), Array{{1, 1, 63}}));
}

TEST_P(SynthesisTest, UncenteredHannIsZeroWhereItsEnvelopeIs) {
  const Array clip = speech_clips(1, 8192);
  const AnalysisOptions forward = {.framing = {.n_fft = 1024, .padding = Padding::none}};
  const Array back = run(Synthesis({.n_fft = 1024, .padding = Padding::none}, device()),
                         reference::analyze(forward, clip));
  ASSERT_EQ(back.shape, clip.shape);
  EXPECT_EQ(back.at(0, 0, 0), 0.0);
  EXPECT_TRUE(all_finite(back));
  // The division magnifies rounding errors where the window is faint, so they are weighed by it.
  const Samples hann = reference::window({}, 1024);
  const auto weighed = [&](Array signal) {
    for (int n = 0; n < 512; ++n) {
      signal.at(0, 0, n) *= hann[n];
      signal.at(0, 0, 8191 - n) *= hann[1023 - n];
    }
    return signal;
  };
  EXPECT_TRUE(near(weighed(back), weighed(clip)));
}

TEST_P(SynthesisTest, TakesMagnitudeAndPhase) {
  struct Case {
    int n_fft;
    MagnitudeScale scale;
    DataType type;
  };
  const std::vector<Case> cases = sweep<Case>({{1280, MagnitudeScale::log, DataType::float32},
                                               {20, MagnitudeScale::linear, DataType::float32},
                                               {64, MagnitudeScale::log, DataType::float16}},
                                              {{1024, MagnitudeScale::log, DataType::bfloat16},
                                               {1103, MagnitudeScale::linear, DataType::float16}});
  for (const auto& [n_fft, scale, type] : cases) {
    const SynthesisOptions options = {.n_fft = n_fft, .padding = Padding::same};
    const Shape shape = {2, 35, n_fft / 2 + 1};
    const Array magnitude = rounded(mapped(noise(shape), [](Complex x) { return 3.0 * x; }), type);
    // A vocoder's phase is not wrapped.
    const Array phase = rounded(mapped(noise(shape, 2), [](Complex x) { return 200.0 * x; }), type);
    Array spectra{shape};
    for (std::size_t i = 0; i < spectra.values.size(); ++i) {
      const Complex size = magnitude.values[i];
      spectra.values[i] = (scale == MagnitudeScale::log ? std::exp(size) : size) *
                          std::polar(1.0, phase.values[i].real());
    }
    const Array expected = reference::synthesize(options, spectra);
    ASSERT_EQ(expected.shape[2], 35 * (n_fft / 4));
    const Synthesis plan(options, device());
    const Placement by_bin = {.in_buffer = true, .order = {0, 2, 1}, .guard = 3};
    for (const auto& [first, second] :
         {std::pair<Placement, Placement>{}, {by_bin, by_bin}, {{}, by_bin}}) {
      const Staged sizes(device(), type, magnitude, first);
      const Staged angles(device(), type, phase, second);
      const Staged out(device(), DataType::float32, expected.shape);
      plan.run_polar(sizes.view(), angles.view(), out.view(), scale);
      EXPECT_TRUE(near(out.read(), expected)) << "n_fft " << n_fft;
    }
  }
}

TEST_P(SynthesisTest, TakesAnyStridesAndMemory) {
  const SynthesisOptions options = {.n_fft = 64, .hop_length = 27, .window = hamming()};
  const Synthesis plan(options, device());
  const Array spectra = complex_noise({3, 77, 33});
  const Array expected = reference::synthesize(options, spectra);
  for (const bool in_buffer : {false, true}) {
    for (Placement in : {Placement{.gap = 1, .guard = 1},
                         {.order = {0, 2, 1}},
                         {.order = {2, 1, 0}},
                         {.step = -2}}) {
      in.in_buffer = in_buffer;
      const Placement out = {.in_buffer = in_buffer, .gap = 2, .guard = 3};
      EXPECT_TRUE(near(run(plan, spectra, {}, {.in = in, .out = out}), expected));
    }
  }
}

TEST_P(SynthesisTest, SplitsLongClipsAndLargeBatches) {
  const SynthesisOptions options = {.n_fft = 64, .hop_length = 27, .window = hamming()};
  const Synthesis plan(options, device());
  for (const Shape& shape : {Shape{2, 17001, 33}, Shape{4001, 5, 33}}) {
    const Array spectra = complex_noise(shape);
    const Array on_host = run(plan, spectra);
    EXPECT_TRUE(near(on_host, reference::synthesize(options, spectra)));
    EXPECT_TRUE(same_bits(run(plan, spectra, {}, {.in = kInBuffer, .out = kInBuffer}), on_host));
  }
}

TEST_P(SynthesisTest, ComputesFloat64InFloat64OrSaysThatItCannot) {
  const Call call = {.in_type = DataType::float64};
  for (const int n_fft : {20, 1103, 1280}) {
    const Array spectra =
        mapped(complex_noise({2, 21, n_fft / 2 + 1}), [](Complex x) { return x / 3.0; });
    const Synthesis plan({.n_fft = n_fft}, device());
    if (on_gpu()) {
      EXPECT_THROW(static_cast<void>(run(plan, spectra, {}, call)), std::invalid_argument);
    } else {
      EXPECT_TRUE(near(run(plan, spectra, {}, call),
                       reference::synthesize({.n_fft = n_fft}, spectra), kDouble));
    }
  }
}

TEST_P(SynthesisTest, RealFftTransformsRowsBothWays) {
  for (const int size : sweep({256, 35}, {2, 3, 97, 1000, 20000})) {
    const RealFft fft(size, device());
    for (const int count : {0, 1, size < 3000 ? 45 : 2}) {
      const Array rows = noise({1, count, size});
      Array expected{{1, count, size / 2 + 1}};
      const reference::Dft dft(size);
      for (int row = 0; row < count; ++row) {
        std::ranges::copy(dft.forward(rows.row(0, row)), &expected.at(0, row, 0));
      }
      for (const Placement& placement : {Placement{}, Placement{.in_buffer = true, .gap = 3}}) {
        const Staged in(device(), DataType::float32, rows, placement);
        const Staged spectra(device(), DataType::complex64, expected.shape, placement);
        const Staged back(device(), DataType::float32, rows.shape, placement);
        fft.forward(in.view(), spectra.view());
        fft.inverse(spectra.view(), back.view());
        EXPECT_TRUE(near(spectra.read(), expected)) << count << " rows of " << size;
        EXPECT_TRUE(near(back.read(), rows)) << count << " rows of " << size;
      }
    }
  }
}

}  // namespace
}  // namespace hopsize::test
