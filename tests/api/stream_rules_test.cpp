// What streams promise besides their bits: timing, no allocation, and refusals.

#include <gtest/gtest.h>

#include <complex>
#include <thread>
#include <vector>

#include "base/interruption.hpp"
#include "hopsize/hopsize.hpp"
#include "support/heap_meter.hpp"
#include "support/refusal.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;

View zeros(std::vector<double>& memory, DataType type, const Shape& shape) {
  EXPECT_LE(element_count(shape) * size_of(type), 8 * std::ssize(memory));
  return {memory.data(), type, shape};
}

/// On a thread that has never run anything, as an audio callback's has not.
int64_t allocations_in(const auto& body) {
  int64_t count = -1;
  std::thread([&] {
    const HeapMeter heap;
    body();
    count = heap.allocations();
  }).join();
  return count;
}

/// Ends the call from inside the engine, as a device that fails does.
void fail_in(const auto& call) {
  const detail::Interruption failure([] { throw DeviceError("lost"); });
  EXPECT_THROW(call(), DeviceError);
}

class StreamRules : public ::testing::Test {
 protected:
  std::vector<double> in_ = std::vector<double>(1 << 21);
  std::vector<double> out_ = std::vector<double>(1 << 21);
};

TEST_F(StreamRules, AFrameComesWithItsLastSample) {
  for (const auto& [name, latency] :
       {std::pair{"kaldi-fbank", 400}, {"sherpa-fbank", 280}, {"hifigan", 640}, {"vocos", 513}}) {
    const Stream stream(preset(name));
    EXPECT_EQ(stream.latency(), latency) << name;
    EXPECT_EQ(stream.frames(latency - 1), 0) << name;
    EXPECT_EQ(stream.frames(latency), 1) << name;
  }
  const SynthesisStream inverse({.n_fft = 1280, .hop_length = 320, .padding = Padding::same});
  EXPECT_EQ(inverse.latency(), 480);
  EXPECT_EQ(inverse.samples(2), 160);
  EXPECT_EQ(Col2ImStream({.kernel_size = 16, .stride = 8}, 4).samples(3), 24);
}

TEST_F(StreamRules, AnAnalysisPushAllocatesNothing) {
  for (const AnalysisOptions& options : {preset("kaldi-fbank"), unnormalized(preset("nemo-128")),
                                         band_levels({.framing = {.n_fft = 40009}})}) {
    Stream stream(options, {}, {.streams = 3, .type = DataType::int16});
    const View out =
        zeros(out_, DataType::float32, stream.output_shape(stream.max_frames(400'000)));
    EXPECT_EQ(allocations_in([&] {
                for (const int64_t samples : {1, 160, 5000, 400'000, 160}) {
                  stream.push(zeros(in_, DataType::int16, {1, 3, samples}), out);
                }
                stream.finish(out);
              }),
              0);
  }
}

TEST_F(StreamRules, NoOtherPushAllocatesEither) {
  SynthesisStream inverse({.n_fft = 4096});
  Col2ImStream plain({.kernel_size = 16, .stride = 8}, 64);
  Col2ImStream dilated({.kernel_size = 2, .stride = 8, .dilation = 3}, 512);
  WelchStream welch({.nperseg = 4096});
  const View psd = zeros(out_, DataType::float32, {1, 1, 2049});
  const Peaks peaks = {zeros(in_, DataType::float32, {1, 1, 5}), zeros(out_, psd.type, {1, 1, 5})};
  std::vector<double> long_out(1 << 22);
  EXPECT_EQ(allocations_in([&] {
              for (const int64_t items : {1, 40, 900}) {
                inverse.push(zeros(in_, DataType::complex64, {1, items, 2049}),
                             zeros(out_, DataType::float32, {1, 1, 1 << 20}));
                const View columns = zeros(in_, DataType::float32, {1, items, 1024});
                plain.push(columns, zeros(out_, columns.type, {1, 64, 8000}));
                dilated.push(columns, zeros(long_out, columns.type, {1, 512, 8000}));
                welch.push(zeros(in_, DataType::float32, {1, 1, 4096 * items}));
                welch.psd(psd);
                welch.peaks(peaks);
              }
            }),
            0);
}

TEST_F(StreamRules, TheInverseHonorsALength) {
  const SynthesisOptions options = {.n_fft = 512, .hop_length = 320};
  const std::vector<std::complex<float>> spectra(469 * 257, {1, 0.5});
  std::vector<float> whole(150079);
  Synthesis(options).run(view(spectra, {1, 469, 257}), view(whole));
  SynthesisStream stream(options);
  std::vector<float> streamed(whole.size());
  const int64_t given = stream.push(view(spectra, {1, 469, 257}), view(streamed));
  EXPECT_TRUE(refused([&] { stream.finish(view(streamed), {}, given - 1); }, "already given"));
  EXPECT_EQ(given + stream.finish(view(std::span(streamed).subspan(given)), {}, 150079), 150079);
  EXPECT_EQ(streamed, whole);
}

TEST_F(StreamRules, ARefusedPushChangesNothing) {
  Stream stream(preset("kaldi-fbank"));
  const View chunk = zeros(in_, DataType::float32, {1, 1, 560});
  const View out = zeros(out_, DataType::float32, {1, 2, 80});
  const std::vector<int64_t> too_long = {561};
  EXPECT_TRUE(refused(
      [&] {
        stream.push(chunk, zeros(out_, out.type, {1, 1, 80}));
      },
      "room for 1"));
  EXPECT_TRUE(
      refused([&] { stream.push(zeros(in_, DataType::int16, chunk.shape), out); }, "int16"));
  EXPECT_TRUE(refused([&] { stream.push(zeros(in_, chunk.type, {1, 2, 9}), out); }, "{1, 2, 9}"));
  EXPECT_TRUE(refused([&] { stream.push(chunk, out, {.lengths = too_long}); }, "lengths[0]=561"));
  EXPECT_TRUE(refused([&] { stream.push(chunk, zeros(in_, out.type, out.shape)); }, "overlaps"));
  EXPECT_TRUE(refused([&] { stream.finish(out, {.stream = 1}); }, "stream=1"));
  EXPECT_EQ(stream.push(chunk, out), 2);
}

TEST_F(StreamRules, AStreamThatFailedInAPushWaitsForAReset) {
  Stream analysis(preset("kaldi-fbank"));
  SynthesisStream inverse({.n_fft = 64});
  Col2ImStream col2im({.kernel_size = 16, .stride = 8}, 1);
  const View samples = zeros(in_, DataType::float32, {1, 1, 1 << 20});
  const View signal = zeros(out_, DataType::float32, {1, 1, 1 << 20});
  const auto check = [](auto& stream, const View& chunk, const View& out) {
    const int64_t whole = stream.push(chunk, out);
    fail_in([&] {
      for (int pushes = 0; pushes < 64; ++pushes) {
        stream.push(chunk, out);
      }
    });
    EXPECT_TRUE(refused([&] { stream.push(chunk, out); }, "reset it first"));
    EXPECT_TRUE(refused([&] { stream.finish(out); }, "reset it first"));
    stream.reset();
    EXPECT_EQ(stream.push(chunk, out), whole);
  };
  check(analysis, samples, zeros(out_, samples.type, {1, 7000, 80}));
  check(inverse, zeros(in_, DataType::complex64, {1, 20000, 33}), signal);
  check(col2im, zeros(in_, samples.type, {1, 50000, 16}), signal);

  WelchStream welch({});
  const View psd = zeros(out_, samples.type, {1, 1, 129});
  fail_in([&] { welch.push(samples); });
  EXPECT_TRUE(refused([&] { welch.push(samples); }, "reset it first"));
  EXPECT_TRUE(refused([&] { welch.finish(psd); }, "reset it first"));
  welch.reset();
  welch.push(samples);
  EXPECT_EQ(welch.segments(), 8191);
}

TEST_F(StreamRules, AFinishThatFailsBreaksOnlyItsOwnStream) {
  Stream stream({.framing = {.n_fft = 4096, .hop_length = 1},
                 .spectrum = Spectrum::power,
                 .filters = {{.weights = {1}}}},
                {}, {.streams = 2});
  const View one = zeros(out_, DataType::float32, {1, 4096, 1});
  stream.push(zeros(in_, one.type, {1, 2, 2048}), zeros(out_, one.type, {2, 4096, 1}));
  fail_in([&] { stream.finish(one, {.stream = 0}); });
  EXPECT_TRUE(refused([&] { stream.finish(one, {.stream = 0}); }, "stream 0 lost"));
  EXPECT_EQ(stream.finish(one, {.stream = 1}), 2048);
  stream.reset(0);
  EXPECT_EQ(stream.tail_frames(0), 0);
}

TEST_F(StreamRules, WhatCannotStreamIsRefusedAtOnce) {
  EXPECT_TRUE(
      refused([] { Stream{preset("whisper-80")}; }, "log_top\" needs statistics of the whole"));
  EXPECT_TRUE(refused([] { Stream{preset("nemo-80")}; }, "unnormalized"));
  EXPECT_TRUE(refused([] { Normalizer{preset("vocos")}; }, "nothing to normalize"));
  EXPECT_TRUE(refused([] { Stream({}, {}, {.streams = 0}); }, "streams=0"));
  EXPECT_TRUE(refused([] { Stream({}, {}, {.memory = Memory::device}); }, "device memory"));
  EXPECT_TRUE(refused([] { SynthesisStream({}, {}, {.streams = 1 << 20}); }, "in all"));
  EXPECT_TRUE(refused([] { Col2ImStream({.padding_right = 1 << 24}, 512); }, "in all"));
  WelchStream welch({});
  EXPECT_TRUE(refused([&] { welch.psd(zeros(out_, DataType::float32, {1, 1, 129})); }, "nperseg"));
}

}  // namespace
}  // namespace hopsize::test
