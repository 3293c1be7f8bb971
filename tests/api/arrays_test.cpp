// Types, strides and memory: none of them changes what an analysis computes.

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/elements.hpp"
#include "support/reference.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

class ArraysTest : public BackendTest {};
HOPSIZE_SUITE_ON_EVERY_BACKEND(ArraysTest);

AnalysisOptions spectrogram(int n_fft = 256) {
  return {.framing = {.n_fft = n_fft}, .spectrum = Spectrum::power};
}

std::vector<Placement> on_host_and_in_buffers(std::vector<Placement> placements) {
  for (std::size_t i = 0, count = placements.size(); i < count; ++i) {
    placements.push_back(placements[i]);
    placements.back().in_buffer = true;
  }
  return placements;
}

std::vector<Placement> input_placements() {
  return on_host_and_in_buffers({{},
                                 {.guard = 1},
                                 {.gap = 3, .guard = 67},
                                 {.order = {0, 2, 1}},
                                 {.step = 3, .gap = 1},
                                 {.step = -1}});
}

std::vector<Placement> result_placements() {
  return on_host_and_in_buffers({{},
                                 {.gap = 1, .guard = 3},
                                 {.order = {0, 2, 1}},
                                 {.order = {0, 2, 1}, .gap = 5, .guard = 1},
                                 {.order = {1, 0, 2}}});
}

TEST_P(ArraysTest, ReadsEveryTypeWithAnyStrides) {
  const Analysis plan(spectrogram(), device());
  for (const DataType type :
       {DataType::float32, DataType::int16, DataType::float16, DataType::bfloat16}) {
    const Array clips = rounded(speech_clips(3, 3001), type);
    const Array dense = run(plan, clips, {.in_type = type});
    EXPECT_TRUE(near(dense, reference::analyze(spectrogram(), clips)));
    int index = 0;
    for (const Placement& placement : input_placements()) {
      EXPECT_TRUE(same_bits(run(plan, clips, {.in_type = type, .in = placement}), dense))
          << "type " << static_cast<int>(type) << ", placement " << index;
      ++index;
    }
  }
}

TEST_P(ArraysTest, ReadsOneRowAsManyClips) {
  const Analysis plan(spectrogram(), device());
  const Array clip = speech_clips(1, 2000);
  for (const Placement& placement : {Placement{}, kInBuffer}) {
    const Staged in(device(), DataType::float32, clip, placement);
    View repeated = in.view();
    repeated.shape[1] = 3;
    repeated.strides[1] = 0;
    const Staged out(device(), DataType::float32, plan.output_shape(3, 2000));
    plan.run(repeated, out.view());
    EXPECT_TRUE(same_bits(slab(out.read(), 2), run(plan, clip)));
  }
}

TEST_P(ArraysTest, WritesWithEitherAxisContiguous) {
  const Array clips = speech_clips(3, 6001);
  const std::vector<AnalysisOptions> pipelines = sweep<AnalysisOptions>(
      {{.framing = {.n_fft = 64}}, preset("whisper-80"), preset("nemo-80")},
      {spectrogram(),
       spectrogram(1103),
       preset("ast"),
       preset("lfm2-audio"),
       {.framing = {.n_fft = 30}, .spectrum = Spectrum::none, .layout = Layout::frames_last}});
  for (const AnalysisOptions& options : pipelines) {
    const Analysis plan(options, device());
    Call call = {.lengths = {6001, 2500, 5999}};
    call.out_type = options.spectrum == Spectrum::complex ? DataType::complex64 : DataType::float32;
    const Array dense = run(plan, clips, call);
    int index = 0;
    for (const Placement& placement : result_placements()) {
      call.out = placement;
      // The other axis is another kernel, which may round differently.
      const double tolerance = placement.order[2] == 2 ? 0 : options.log ? 2e-5 : kSingle;
      EXPECT_TRUE(near(run(plan, clips, call), dense, tolerance))
          << "n_fft " << options.framing.n_fft << ", placement " << index;
      ++index;
    }
  }
}

TEST_P(ArraysTest, RoundsFeaturesToHalfPrecisionOnce) {
  const Array clips = noise({1, 3, 4961});
  const std::vector<std::pair<const char*, DataType>> cases =
      sweep<std::pair<const char*, DataType>>({{"whisper-80", DataType::float16},
                                               {"nemo-80", DataType::bfloat16},
                                               {"hifigan", DataType::float16}},
                                              {{"whisper-80", DataType::bfloat16},
                                               {"lfm2-audio", DataType::float16},
                                               {"ast", DataType::bfloat16}});
  for (const auto& [name, type] : cases) {
    const Analysis plan(preset(name), device());
    Call call = {.out_type = type, .lengths = {4961, 3000, 4000}};
    const Array exact = reference::analyze(preset(name), clips, call.lengths);
    for (const Placement& placement : on_host_and_in_buffers({{}, {.gap = 2, .guard = 3}})) {
      call.out = placement;
      EXPECT_TRUE(near_in(type, run(plan, clips, call), exact, 1e-5))
          << name << ", in a buffer " << placement.in_buffer << ", gap " << placement.gap;
    }
  }
}

TEST_P(ArraysTest, ComputesFloat64InFloat64OrSaysThatItCannot) {
  // These samples are not exact in float32.
  const Array clips = mapped(noise({1, 2, 9000}), [](Complex x) { return x / 3.0; });
  const Call call = {.in_type = DataType::float64, .in = {.step = 2}};
  if (on_gpu()) {
    EXPECT_THROW(static_cast<void>(analyze({}, clips, call)), std::invalid_argument);
    return;
  }
  for (const int n_fft : {2, 15, 400, 1103, 2048, 8192}) {
    const AnalysisOptions options = {.framing = {.n_fft = n_fft}};
    EXPECT_TRUE(near(analyze(options, clips, call), reference::analyze(options, clips), kDouble))
        << "n_fft " << n_fft;
  }
  for (const DataType type : {DataType::float32, DataType::float16, DataType::bfloat16}) {
    const Array narrowed = analyze(preset("whisper-80"), clips, {DataType::float64, type});
    EXPECT_TRUE(near_in(type, narrowed, reference::analyze(preset("whisper-80"), clips), 1e-8));
  }
}

TEST_P(ArraysTest, EmptyBatchesAndClipsGiveEmptyResults) {
  const Analysis plan(spectrogram(), device());
  EXPECT_EQ(run(plan, Array{{1, 0, 1000}}).shape, (Shape{0, 16, 129}));
  EXPECT_EQ(run(plan, Array{{1, 3, 0}}).shape, (Shape{3, 0, 129}));
  EXPECT_EQ(run(plan, speech_clips(1, 500), {.pad_to = 0}).shape, (Shape{1, 0, 129}));
  EXPECT_NO_THROW(plan.run({.shape = {1, 3, 0}}, {.shape = {3, 0, 129}}));
  const Array of_nothing = run(plan, speech_clips(2, 500), {.lengths = {0, 0}});
  EXPECT_TRUE(same_bits(of_nothing, Array{{2, 8, 129}}));
}

TEST_P(ArraysTest, ResultsCanStayOnTheDeviceBetweenCalls) {
  const Array clips = speech_clips(2, 8192);
  const Analysis forward({.framing = {.n_fft = 1024, .hop_length = 256}}, device());
  const Synthesis inverse({.n_fft = 1024, .hop_length = 256}, device());
  const Staged in(device(), DataType::float32, clips, kInBuffer);
  const Staged out(device(), DataType::float32, clips.shape, kInBuffer);
  const Buffer spectra(device(), DataType::complex64, forward.output_shape(2, 8192));
  EXPECT_EQ(spectra.view().memory, on_gpu() ? Memory::device : Memory::host);
  forward.run(in.view(), spectra.view());
  inverse.run(spectra.view(), out.view());
  EXPECT_TRUE(near(out.read(), clips));
}

TEST_P(ArraysTest, InputAndResultCanShareABuffer) {
  const Analysis plan(spectrogram(), device());
  const Array clip = speech_clips(1, 1001);
  const Array expected = run(plan, clip);
  const std::int64_t values = element_count(expected.shape);
  Samples both = clip.row(0, 0);
  both.resize(1001 + values);
  const Staged memory(device(), DataType::float32, from_rows({both}), kInBuffer);
  const View& whole = memory.view();
  const View in = {.data = whole.data,
                   .shape = clip.shape,
                   .memory = whole.memory,
                   .byte_offset = whole.byte_offset};
  View out = {.data = whole.data,
              .shape = expected.shape,
              .memory = whole.memory,
              .byte_offset = whole.byte_offset + 4 * 1000};
  EXPECT_THROW(plan.run(in, out), std::invalid_argument);
  out.byte_offset += 4;
  plan.run(in, out);
  const Array after = memory.read();
  EXPECT_TRUE(same_bits(part(after, {}, clip.shape), clip));
  EXPECT_TRUE(
      same_bits({expected.shape, part(after, {0, 0, 1001}, {1, 1, values}).values}, expected));
}

}  // namespace
}  // namespace hopsize::test
