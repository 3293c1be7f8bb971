// Each stream of the C interface gives what its plan gives.

#include <gmock/gmock.h>

#include "capi/calls.hpp"
#include "support/heap_meter.hpp"

namespace hopsize::test {
namespace {

using c::Floats;
using std::int64_t;

/// Pushes one stream's input in two halves and finishes it, each result following the last in
/// `out`. `in_axis` and `out_axis` count its items and its results.
void stream_into(hopsize_stream* stream, const Floats& input, int in_axis, const Floats& out,
                 int out_axis, bool polar = false) {
  const auto with_strides = [](const Floats& array) {
    hopsize_array whole = *static_cast<const hopsize_array*>(array);
    std::ranges::copy(array.view().strides, whole.strides);
    return whole;
  };
  const auto advance = [](hopsize_array& array, int axis, int64_t count) {
    array.byte_offset += count * array.strides[axis] * size_of(DataType{array.type});
  };
  hopsize_array chunk = with_strides(input);
  hopsize_array room = with_strides(out);
  chunk.shape[in_axis] /= 2;
  int64_t most = 0;
  ASSERT_OK(hopsize_stream_max_results(stream, chunk.shape[in_axis], &most));
  const HeapMeter heap;
  for (int call = 0; call < 3; ++call) {
    int64_t count = -1;
    ASSERT_OK(
        call == 2 ? hopsize_stream_finish(stream, -1, &room, &count, nullptr)
        : polar ? hopsize_stream_push_polar(stream, &chunk, &chunk, nullptr, &room, &count, nullptr)
                : hopsize_stream_push(stream, &chunk, nullptr, &room, &count, nullptr));
    EXPECT_LE(count, most);
    advance(chunk, in_axis, chunk.shape[in_axis]);
    advance(room, out_axis, count);
    room.shape[out_axis] -= count;
  }
  EXPECT_EQ(heap.allocations(), 0);
  EXPECT_EQ(room.shape[out_axis], 0);
}

TEST(CStream, AnalyzesAndNormalizesAfterwards) {
  c::Analysis whole;
  c::Analysis raw;
  c::Stream stream;
  c::Normalizer normalizer;
  ASSERT_OK(hopsize_analysis_create("whisper-80", nullptr, nullptr, whole.place()));
  EXPECT_EQ(hopsize_stream_create_analysis(whole, 1, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()),
            HOPSIZE_INVALID_ARGUMENT);
  EXPECT_THAT(hopsize_last_error(), ::testing::HasSubstr("whole clip"));
  ASSERT_OK(hopsize_analysis_create_unnormalized(whole, raw.place()));
  ASSERT_OK(hopsize_stream_create_analysis(raw, 1, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()));
  int64_t latency = 0;
  EXPECT_OK(hopsize_stream_latency(stream, &latency));
  EXPECT_EQ(latency, 201);

  const Floats signal({1, 1, 4800});
  const Floats streamed({1, 80, 30});
  const Floats expected({1, 80, 30});
  EXPECT_OK(hopsize_stream_push(stream, signal, nullptr, streamed, &latency, nullptr));
  EXPECT_OK(hopsize_stream_reset(stream, 0));
  stream_into(stream, signal, 2, streamed, 2);
  ASSERT_OK(hopsize_normalizer_create(whole, normalizer.place()));
  EXPECT_OK(hopsize_normalizer_measure(normalizer, expected));
  EXPECT_OK(hopsize_normalizer_reset(normalizer));
  EXPECT_OK(hopsize_normalizer_measure(normalizer, streamed));
  EXPECT_OK(hopsize_normalizer_apply(normalizer, streamed, 0, streamed));
  EXPECT_OK(hopsize_analysis_run(whole, signal, expected, nullptr));
  EXPECT_EQ(streamed.values, expected.values);
}

TEST(CStream, Resamples) {
  c::Resample plan;
  c::Stream stream;
  ASSERT_OK(hopsize_resample_create(c::Options{{"orig_sr", 48000}, {"target_sr", 16000}}, nullptr,
                                    plan.place()));
  ASSERT_OK(hopsize_stream_create_resample(plan, 1, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()));
  const Floats signal({1, 1, 30'000});
  const Floats streamed({1, 1, 10'000});
  const Floats expected({1, 1, 10'000});
  stream_into(stream, signal, 2, streamed, 2);
  EXPECT_OK(hopsize_resample_run(plan, signal, nullptr, expected, nullptr));
  EXPECT_EQ(streamed.values, expected.values);
}

TEST(CStream, Synthesizes) {
  c::Synthesis plan;
  ASSERT_OK(hopsize_synthesis_create(c::Options{{"n_fft", 64}}, nullptr, plan.place()));
  for (const int32_t type : {HOPSIZE_COMPLEX64, HOPSIZE_FLOAT32}) {
    const bool polar = type == HOPSIZE_FLOAT32;
    const Floats spectra({1, 20, 33}, type);
    const Floats streamed({1, 1, 19 * 16});
    const Floats expected({1, 1, 19 * 16});
    c::Stream stream;
    ASSERT_OK(
        hopsize_stream_create_synthesis(plan, HOPSIZE_LOG, 1, type, HOPSIZE_HOST, stream.place()));
    stream_into(stream, spectra, 1, streamed, 2, polar);
    EXPECT_OK(
        polar ? hopsize_synthesis_run_polar(plan, spectra, HOPSIZE_LOG, spectra, expected, nullptr)
              : hopsize_synthesis_run(plan, spectra, expected, nullptr));
    EXPECT_EQ(streamed.values, expected.values);
  }
}

TEST(CStream, AddsColumns) {
  c::Col2Im plan;
  c::Stream stream;
  ASSERT_OK(
      hopsize_col2im_create(c::Options{{"kernel_size", 4}, {"stride", 2}}, nullptr, plan.place()));
  ASSERT_OK(
      hopsize_stream_create_col2im(plan, 3, 1, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()));
  const Floats columns({1, 10, 12});
  const Floats streamed({1, 3, 22});
  const Floats expected({1, 3, 22});
  stream_into(stream, columns, 1, streamed, 2);
  EXPECT_OK(hopsize_col2im_run(plan, columns, expected, nullptr));
  EXPECT_EQ(streamed.values, expected.values);
}

TEST(CStream, KeepsARunningEstimate) {
  c::Welch plan;
  c::WelchStream stream;
  ASSERT_OK(hopsize_welch_create(nullptr, nullptr, plan.place()));
  ASSERT_OK(hopsize_welch_stream_create(plan, 2, HOPSIZE_FLOAT32, HOPSIZE_HOST, stream.place()));
  const Floats signal({1, 2, 5000});
  const std::array psd = {Floats({1, 2, 129}), Floats({1, 2, 129})};
  const std::array hertz = {Floats({1, 2, 2}), Floats({1, 2, 2})};
  const Floats powers({1, 2, 2});
  int64_t segments = 0;
  EXPECT_OK(hopsize_welch_stream_push(stream, signal, nullptr));
  EXPECT_OK(hopsize_welch_stream_segments(stream, &segments));
  EXPECT_EQ(segments, 38);
  EXPECT_OK(hopsize_welch_stream_psd(stream, psd[0], nullptr));
  EXPECT_OK(hopsize_welch_run(plan, signal, psd[1], nullptr));
  EXPECT_EQ(psd[0].values, psd[1].values);
  EXPECT_OK(hopsize_welch_stream_peaks(stream, nullptr, hertz[0], powers, nullptr));
  EXPECT_OK(hopsize_welch_run_peaks(plan, nullptr, signal, hertz[1], powers, nullptr));
  EXPECT_EQ(hertz[0].values, hertz[1].values);
  EXPECT_OK(hopsize_welch_stream_reset(stream));
  EXPECT_EQ(hopsize_welch_stream_psd(stream, psd[0], nullptr), HOPSIZE_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace hopsize::test
