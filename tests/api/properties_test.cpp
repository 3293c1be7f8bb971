// Laws of the STFT over random sizes, hops, windows and lengths, from a fixed seed.

#include <cmath>
#include <numbers>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/property.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

/// Every window is well covered at these hops, so the inverse is well conditioned.
Framing draw_framing() {
  const int n_fft = draw(8, 16 << draw(0, 7));
  const int win_length = draw(0, 1) == 0 ? n_fft : draw(std::max(8, n_fft / 2), n_fft);
  return {.n_fft = n_fft,
          .hop_length = draw(std::max(1, win_length / 16), win_length / 4),
          .win_length = win_length,
          .window = {.shape = static_cast<WindowShape>(draw(0, 5)),
                     .periodic = draw(0, 1) == 0,
                     .beta = 6},
          .pad_mode = static_cast<PadMode>(draw(0, 3))};
}

/// Of 12 bits, so that sums are exact.
Array draw_clips(std::int64_t clips, std::int64_t samples) {
  return mapped(noise({1, clips, samples}, draw(0, 1000)),
                [](Complex x) { return std::round(x.real() * 2048) / 2048; });
}

class PropertyTest : public BackendTest {
 protected:
  using Law = std::function<::testing::AssertionResult(const Framing&, const Array&)>;

  /// Every law sees the same framings, so that a GPU compiles each of them once.
  void check(const Law& law) const {
    const int gpu_cases = thorough() ? 20 : 3;
    expect_always(on_gpu() ? gpu_cases : 50, !on_gpu(), [&] {
      const Framing framing = draw_framing();
      const int clips = draw(1, 3);
      return law(framing, draw_clips(clips, draw(2 * framing.n_fft, 5 * framing.n_fft)))
             << " at n_fft " << framing.n_fft << ", hop " << *framing.hop_length << ", win_length "
             << *framing.win_length;
    });
  }

  [[nodiscard]] Array stft(const Framing& framing, const Array& clips) const {
    return analyze({.framing = framing}, clips);
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(PropertyTest);

TEST_P(PropertyTest, MatchesTheReference) {
  check([&](const Framing& framing, const Array& clips) {
    return near(stft(framing, clips), reference::analyze({.framing = framing}, clips));
  });
}

TEST_P(PropertyTest, TheInverseGivesTheSignalBack) {
  check([&](const Framing& framing, const Array& clips) {
    const Synthesis inverse({framing.n_fft, framing.hop_length, framing.win_length, framing.window},
                            device());
    return near(run(inverse, stft(framing, clips), clips.shape[2]), clips);
  });
}

TEST_P(PropertyTest, IsLinear) {
  check([&](const Framing& framing, const Array& first) {
    const Array second = draw_clips(first.shape[1], first.shape[2]);
    const auto mix = [](Array a, const Array& b) {
      for (std::size_t i = 0; i < a.values.size(); ++i) {
        a.values[i] = 3.0 * a.values[i] - 0.5 * b.values[i];
      }
      return a;
    };
    return near(stft(framing, mix(first, second)),
                mix(stft(framing, first), stft(framing, second)));
  });
}

TEST_P(PropertyTest, KeepsEachFramesEnergy) {
  check([&](const Framing& framing, const Array& clips) {
    const Array spectra = stft(framing, clips);
    const Table frames = reference::frames(clips.row(0, 0), framing);
    Table energies(2, Samples(frames.size()));
    for (std::int64_t t = 0; t < std::ssize(frames); ++t) {
      for (int n = 0; n < framing.n_fft; ++n) {
        energies[0][t] +=
            std::norm(spectra.at(0, t, std::min(n, framing.n_fft - n))) / framing.n_fft;
        energies[1][t] += frames[t][n] * frames[t][n];
      }
    }
    return near(from_rows({energies[0]}), from_rows({energies[1]}));
  });
}

TEST_P(PropertyTest, AnImpulseGivesTheWindowTimesAPhaseRamp) {
  check([&](const Framing& framing, const Array&) {
    const int n_fft = framing.n_fft;
    const int position = draw(n_fft, 2 * n_fft);
    Array clip{{1, 1, 3 * n_fft + 2}};
    clip.at(0, 0, position) = 1;
    const Array spectra = stft(framing, clip);
    const Samples window = reference::window(framing.window, *framing.win_length);
    Array expected{spectra.shape};
    for (std::int64_t t = 0; t < spectra.shape[1]; ++t) {
      const std::int64_t n = position + n_fft / 2 - t * *framing.hop_length;
      const std::int64_t i = n - (n_fft - std::ssize(window)) / 2;
      for (int k = 0; k <= n_fft / 2 && i >= 0 && i < std::ssize(window); ++k) {
        expected.at(0, t, k) = window[i] * std::polar(1.0, -2 * std::numbers::pi * k * n / n_fft);
      }
    }
    return near(spectra, expected);
  });
}

TEST_P(PropertyTest, AShiftByWholeHopsShiftsTheFrames) {
  check([&](const Framing& framing, const Array& clips) {
    const int hop = *framing.hop_length;
    const int hops = draw(1, 3);
    const std::int64_t samples = clips.shape[2] - hops * hop;
    const Array later =
        stft(framing, part(clips, {0, 0, hops * hop}, {1, clips.shape[1], samples}));
    // Only the frames that start inside the shifted clip see the same samples.
    const int first = (framing.n_fft / 2 + hop - 1) / hop;
    const Shape shape = {later.shape[0], later.shape[1] - first, later.shape[2]};
    return same_bits(part(later, {0, first, 0}, shape),
                     part(stft(framing, clips), {0, first + hops, 0}, shape));
  });
}

}  // namespace
}  // namespace hopsize::test
