#include <algorithm>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/refusal.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;

/// SeamlessM4T drops what fills no stack. FunASR pads with the first frame and with the last.
Array stacked(const Array& frames, int64_t length, int stack, int stride, int64_t room) {
  const int64_t width = frames.shape[2];
  const int pad = stack > stride ? (stack - 1) / 2 : 0;
  Array result{{1, room, stack * width}};
  for (int64_t row = 0; row * stride + (stack > stride ? 1 : stack) <= length; ++row) {
    for (int64_t value = 0; value < stack * width; ++value) {
      const int64_t frame = std::clamp<int64_t>(row * stride - pad + value / width, 0, length - 1);
      result.at(0, row, value) = frames.at(0, frame, value % width);
    }
  }
  return result;
}

AnalysisOptions small_mels() {
  return {.sr = 8000,
          .framing = {.n_fft = 16, .hop_length = 4},
          .spectrum = Spectrum::power,
          .mel = MelFilters{.n_mels = 3},
          .log = Logarithm{.floor = 1e-3}};
}

AnalysisOptions clamped(std::optional<Cepstrum> cepstrum = {}) {
  AnalysisOptions options = small_mels();
  options.log->top = 1;
  options.cepstrum = cepstrum;
  return options;
}

AnalysisOptions standardized() {
  AnalysisOptions options = small_mels();
  options.standardize.emplace();
  return options;
}

class StackTest : public BackendTest {
 protected:
  /// Stacking only moves values, so the bits are those without it.
  void expect_stacked(AnalysisOptions options, int stack, int stride, const Array& clips,
                      const Call& call = {}, Layout layout = Layout::frames_first) const {
    const Analysis plain(options, device());
    const Array frames = run(plain, clips, call);
    options.stack = {stack, stride};
    options.layout = layout;
    Array result = analyze(options, clips, call);
    result = layout == Layout::frames_last ? transposed(result) : result;
    for (int64_t clip = 0; clip < clips.shape[1]; ++clip) {
      const int64_t length =
          plain.frames(call.lengths.empty() ? clips.shape[2] : call.lengths[clip]);
      EXPECT_TRUE(same_bits(slab(result, clip),
                            stacked(slab(frames, clip), length, stack, stride, result.shape[1])))
          << stack << " every " << stride << ", clip " << clip;
    }
  }
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(StackTest);

TEST_P(StackTest, CountsFramesAsTheModelsDo) {
  AnalysisOptions options = preset("kaldi-fbank");
  const auto frames_for = [&](int unstacked) {
    return Analysis(options, device()).frames(400 + 160 * (unstacked - 1));
  };
  options.stack = {2};
  EXPECT_EQ(frames_for(1), 0);
  EXPECT_EQ(frames_for(99), 49);
  options.stack = {7, 6};
  EXPECT_EQ(frames_for(1), 1);
  EXPECT_EQ(frames_for(96), 16);
  EXPECT_EQ(frames_for(97), 17);
}

TEST_P(StackTest, PutsFramesSideBySide) {
  using Sizes = std::pair<int, int>;
  const Call ragged = {.lengths = {3001, 1, 0, 777}};
  for (const auto& [stack, stride] : sweep<Sizes>({{7, 6}}, {{2, 2}, {1, 3}, {4, 1}, {3, 8}})) {
    expect_stacked(small_mels(), stack, stride, noise({1, 4, 3001}), ragged);
    expect_stacked(small_mels(), stack, stride, noise({1, 2, 50}), {.out = kInBuffer},
                   Layout::frames_last);
  }
}

TEST_P(StackTest, FollowsAStatisticOfAllFrames) {
  // The last frame fills no stack, and is the loudest.
  Array clips = noise({1, 2, 2400});
  clips.at(0, 0, 2399) = 512;
  for (const AnalysisOptions& options :
       sweep({clamped(), standardized()}, {clamped(Cepstrum{2})})) {
    expect_stacked(options, 2, 2, clips, {.lengths = {2400, 1300}});
  }
}

TEST_P(StackTest, AClipOfManyPieces) {
  // Only the tight device cuts a clip of this length.
  const int samples = GetParam() == "tight" ? 1'200'000 : 40'000;
  for (const AnalysisOptions& options : {small_mels(), clamped(), standardized()}) {
    expect_stacked(options, 7, 6, noise({1, 1, samples}), {.out = kInBuffer});
  }
}

TEST(StackOptionsTest, ANormalizerStacksFramesThatComeInOrder) {
  AnalysisOptions options = standardized();
  options.stack = {7, 6};
  const Array clip = noise({1, 1, 4000});
  const Staged signal({}, DataType::float32, clip);
  const auto result_of = [&](const AnalysisOptions& steps) {
    const Analysis plan(steps);
    const Staged out({}, DataType::float32, plan.output_shape(1, 4000));
    plan.run(signal.view(), out.view());
    return out.read();
  };
  const Array frames = result_of(unnormalized(options));
  const Array expected = result_of(options);
  Normalizer normalizer(options);
  normalizer.measure(Staged({}, DataType::float32, frames).view());
  for (int64_t first = 0; first < frames.shape[1]; first += 401) {
    const int64_t count = std::min<int64_t>(401, frames.shape[1] - first);
    const Shape shape = {1, normalizer.frames(first + count) - normalizer.frames(first), 21};
    const Staged in({}, DataType::float32, part(frames, {0, first, 0}, {1, count, 3}));
    const Staged out({}, DataType::float32, shape);
    EXPECT_TRUE(refused([&] { normalizer.apply(in.view(), out.view(), first + 1); }, "first="));
    normalizer.apply(in.view(), out.view(), first);
    EXPECT_TRUE(near(out.read(), part(expected, {0, normalizer.frames(first), 0}, shape)));
  }
}

TEST(StackOptionsTest, RefusesWhatItCannotDo) {
  const auto refuses = [](AnalysisOptions options, Stacking stack, std::string_view text) {
    options.stack = stack;
    return refused([&] { const Analysis plan(options); }, text);
  };
  EXPECT_TRUE(refuses(small_mels(), {0}, "stack=0 must be from 1 to 256"));
  EXPECT_TRUE(refuses(small_mels(), {2, 257}, "stack_stride=257"));
  EXPECT_TRUE(refuses({}, {2}, "for the step \"stack\""));
  EXPECT_TRUE(refuses(preset("ast"), {2}, "fixed_frames"));
}

}  // namespace
}  // namespace hopsize::test
