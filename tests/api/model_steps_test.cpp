// Deltas, fixed and mean-only normalising, dither, phasors, and the ways to extend a clip.

#include <algorithm>
#include <cmath>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/refusal.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;

AnalysisOptions three_logs() {
  return {.sr = 8000,
          .framing = {.n_fft = 16, .hop_length = 4},
          .spectrum = Spectrum::power,
          .mel = MelFilters{.n_mels = 3},
          .log = Logarithm{.floor = 1e-3}};
}

/// Its frames are the samples themselves.
AnalysisOptions bare_samples() {
  return {.framing = {.n_fft = 8,
                      .hop_length = 8,
                      .window = {.shape = WindowShape::boxcar},
                      .padding = Padding::none},
          .spectrum = Spectrum::none};
}

/// Kaldi's: frames past either end repeat the nearest, at every order.
double difference(const Array& frames, int order, int window, int64_t frame, int64_t value) {
  if (order == 0) {
    return frames.at(0, std::clamp<int64_t>(frame, 0, frames.shape[1] - 1), value).real();
  }
  double sum = 0;
  double squares = 0;
  for (int lag = -window; lag <= window; ++lag) {
    sum += lag * difference(frames, order - 1, window, frame + lag, value);
    squares += lag * lag;
  }
  return sum / squares;
}

class ModelStepsTest : public BackendTest {
 protected:
  /// Each clip of a ragged batch, against `change` of what `plain` gives for that clip alone.
  template <class Change>
  void expect_follows(const AnalysisOptions& options, const AnalysisOptions& plain,
                      const Change& change, double tolerance = kSingle) const {
    const Call ragged = {.lengths = {3001, 9, 0, 777}};
    const Array clips = noise({1, 4, 3001});
    const Array batch = analyze(options, clips, ragged);
    for (int64_t clip = 0; clip < 4; ++clip) {
      const Array expected =
          change(analyze(plain, part(clips, {0, clip, 0}, {1, 1, ragged.lengths[clip]})));
      EXPECT_TRUE(near(part(batch, {clip, 0, 0}, expected.shape), expected, tolerance)) << clip;
      const Shape rest = {1, batch.shape[1] - expected.shape[1], batch.shape[2]};
      EXPECT_TRUE(same_bits(part(batch, {clip, expected.shape[1], 0}, rest), Array{rest})) << clip;
    }
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(ModelStepsTest);

TEST_P(ModelStepsTest, AppendsDeltas) {
  for (const Deltas deltas : sweep<Deltas>({{2, 2}}, {{1, 1}, {3, 4}})) {
    AnalysisOptions options = three_logs();
    options.deltas = deltas;
    expect_follows(options, three_logs(), [&](const Array& frames) {
      Array all{{1, frames.shape[1], 3 * (deltas.order + 1)}};
      for (int64_t frame = 0; frame < all.shape[1]; ++frame) {
        for (int value = 0; value < all.shape[2]; ++value) {
          all.at(0, frame, value) = difference(frames, value / 3, deltas.window, frame, value % 3);
        }
      }
      return all;
    });
  }
}

TEST_P(ModelStepsTest, AppliesFixedVectorsToAFrameOrToItsStack) {
  AnalysisOptions plain = three_logs();
  plain.stack = {2};
  for (const auto& mean : sweep<Samples>({{1, 2, 3}}, {{7}, {1, 2, 3, 4, 5, 6}})) {
    AnalysisOptions options = plain;
    options.mean = mean;
    options.scale = {-2};
    expect_follows(options, plain, [&](Array frames) {
      for (std::size_t cell = 0; cell < frames.values.size(); ++cell) {
        frames.values[cell] = (frames.values[cell] - mean[cell % mean.size()]) * -2.0;
      }
      return frames;
    });
  }
}

TEST_P(ModelStepsTest, SubtractsTheMeanAlone) {
  AnalysisOptions options = three_logs();
  options.standardize = {.divides = false};
  expect_follows(options, three_logs(), [](const Array& frames) {
    Array centered = frames;
    for (std::size_t cell = 0; cell < frames.values.size(); ++cell) {
      for (std::size_t other = cell % 3; other < frames.values.size(); other += 3) {
        centered.values[cell] -= frames.values[other] / static_cast<double>(frames.shape[1]);
      }
    }
    return centered;
  });
}

TEST_P(ModelStepsTest, GivesPhasors) {
  const AnalysisOptions plain = {.framing = {.n_fft = 16}};
  AnalysisOptions options = plain;
  options.spectrum = Spectrum::phasor;
  options.power_floor = 0.25;
  expect_follows(options, plain, [](const Array& spectra) {
    Array parts{{1, spectra.shape[1], 27}};
    for (int64_t frame = 0; frame < parts.shape[1]; ++frame) {
      for (int bin = 0; bin < 9; ++bin) {
        const Complex x = spectra.at(0, frame, bin);
        parts.at(0, frame, bin) = std::log1p(std::abs(x));
        parts.at(0, frame, bin + 9) = x.real() / std::max(std::abs(x), 0.5);
        parts.at(0, frame, bin + 18) = x.imag() / std::max(std::abs(x), 0.5);
      }
    }
    return parts;
  });
}

TEST_P(ModelStepsTest, DitherIsNormalAndDependsOnSeedAndPositionAlone) {
  AnalysisOptions options = bare_samples();
  options.dither = {0.5, 7};
  const Array silence{{1, 2, 80'000}};
  const Array batch = analyze(options, silence, {.lengths = {80'000, 800}});
  EXPECT_TRUE(same_bits(part(batch, {1, 0, 0}, {1, 100, 8}), part(batch, {0, 0, 0}, {1, 100, 8})));
  const Array first = slab(batch, 0);
  const Staged on_cpu({}, DataType::float32, first.shape);
  Analysis(options).run(Staged({}, DataType::float32, Array{{1, 1, 80'000}}).view(), on_cpu.view());
  EXPECT_TRUE(near(first, on_cpu.read()));

  options.dither.seed = 8;
  const Array second = slab(analyze(options, silence), 0);
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    for (int n = 1; n < 80'000; ++n) {
      sum += term(2 * first.values[n].real(), n) / 79'999;
    }
    return sum;
  };
  EXPECT_NEAR(mean_of([](double x, int) { return x; }), 0, 0.015);
  EXPECT_NEAR(mean_of([](double x, int) { return x * x; }), 1, 0.02);
  EXPECT_NEAR(mean_of([](double x, int) { return std::abs(x); }), 0.798, 0.01);
  EXPECT_NEAR(mean_of([&](double x, int n) { return x * first.values[n - 1].real(); }), 0, 0.008);
  EXPECT_NEAR(mean_of([&](double x, int n) { return x * second.values[n].real(); }), 0, 0.008);

  const Array padded = analyze(options, Array{{1, 1, 800}}, {.pad_to = 1600});
  EXPECT_TRUE(same_bits(part(padded, {0, 100, 0}, {1, 100, 8}), Array{{1, 100, 8}}));
}

TEST_P(ModelStepsTest, PadsAndExtendsAsAsked) {
  const Samples clip = noise({1, 1, 101}).row(0, 0);
  const auto expect_like = [&](const Framing& framing, int left, int samples) {
    AnalysisOptions options = three_logs();
    options.framing = framing;
    Samples padded = clip;
    padded.insert(padded.begin(), left, 0);
    padded.resize(left + samples);
    const Array actual = analyze(options, from_rows({clip}));
    options.framing = {.n_fft = 16, .hop_length = 4, .padding = Padding::none};
    EXPECT_TRUE(near(actual, analyze(options, from_rows({padded})))) << left << ", " << samples;
  };
  Framing framing = {.n_fft = 16, .hop_length = 4, .padding = Padding::left};
  expect_like(framing, 12, 101);
  framing.pad_left = -5;
  framing.pad_right = 9;
  expect_like(framing, 7, 110);
  framing.pad_end = 20;
  framing.length_multiple = 30;
  expect_like(framing, 7, 159);
  framing.min_length = 200;
  expect_like(framing, 7, 219);
}

TEST(ModelStepsOptionsTest, RefusalsNameTheValue) {
  const auto refuses = [](const auto& spoil, std::string_view text) {
    AnalysisOptions options = three_logs();
    spoil(options);
    return refused([&] { const Analysis plan(options); }, text);
  };
  EXPECT_TRUE(refuses([](auto& o) { o.deltas = Deltas{4}; }, "deltas=4"));
  EXPECT_TRUE(refuses([](auto& o) { o.deltas = Deltas{1, 0}; }, "delta_window=0"));
  EXPECT_TRUE(refuses([](auto& o) { o.mean = {1, 2}; }, "mean has 2 values"));
  EXPECT_TRUE(refuses([](auto& o) { o.scale = {HUGE_VAL}; }, "scale=inf"));
  EXPECT_TRUE(refuses([](auto& o) { o.dither = Dither{-1}; }, "dither=-1"));
  EXPECT_TRUE(refuses([](auto& o) { o.framing.length_multiple = 0; }, "length_multiple=0"));
}

}  // namespace
}  // namespace hopsize::test
