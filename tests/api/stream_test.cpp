// However a signal is cut into chunks, a stream gives the bits of one call.

#include <functional>

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/property.hpp"
#include "support/signals.hpp"

namespace hopsize::test {
namespace {

using std::int64_t;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;
using Counts = std::vector<int64_t>;

/// A stream of any kind, on chunks {streams, items, width} and results {streams, results, values}.
struct Subject {
  int64_t values = 1;
  std::function<int64_t(int64_t items)> room;
  std::function<int64_t(int64_t items, int64_t stream)> due;
  std::function<Array(const Array& chunk, int64_t room, const Ragged&)> push;
  std::function<Array(int64_t room, const Ending&)> finish;
  /// One call, on one stream's whole input.
  std::function<Array(const Array&)> whole;
};

Array reshaped(Array array, const Shape& shape) {
  array.shape = shape;
  return array;
}

class StreamTest : public BackendTest {
 protected:
  /// A new object's options, and the place of the arrays that it will be given.
  StreamOptions draw_chunks(DataType type) {
    placement_ = {.in_buffer = draw(0, 1) == 1, .gap = draw(0, 2)};
    streams_ = draw(1, 4);
    return {streams_, type, placement_.in_buffer && on_gpu() ? Memory::device : Memory::host};
  }

  /// What a call leaves in an array of zeros.
  Array filled(DataType type, const Shape& shape, const std::function<void(const View&)>& call) {
    const Staged out(device(), type, Array{shape}, placement_);
    call(out.view());
    return out.read();
  }

  /// Each stream gets a clip of its own length, and ends while the others go on.
  AssertionResult gives_the_whole(const Subject& subject, const Array& input, int longest_chunk) {
    const bool in_step = draw(0, 1) == 0;
    const int items = static_cast<int>(input.shape[1]);
    Counts ends(streams_, draw(0, items));
    std::ranges::generate(ends, [&] { return in_step ? ends[0] : draw(0, items); });
    Counts pushed(streams_);
    std::vector<std::vector<Complex>> results(streams_);
    const auto collect = [&](const Array& out, int64_t row, int64_t count, int64_t stream) {
      const Array own = part(out, {row, 0, 0}, {1, count, subject.values});
      results[stream].insert(results[stream].end(), own.values.begin(), own.values.end());
    };

    std::vector<bool> finished(streams_);
    while (std::ranges::count(finished, false) > 0) {
      const int size = draw(0, longest_chunk);
      Array chunk{{streams_, size, input.shape[2]}};
      Counts lengths(streams_);
      Counts due(streams_);
      for (int64_t stream = 0; stream < streams_; ++stream) {
        lengths[stream] =
            std::min<int64_t>(in_step ? size : draw(0, size), ends[stream] - pushed[stream]);
        std::ranges::copy(
            part(input, {stream, pushed[stream], 0}, {1, lengths[stream], input.shape[2]}).values,
            chunk.values.begin() + stream * size * input.shape[2]);
        due[stream] = subject.due(lengths[stream], stream);
        pushed[stream] += lengths[stream];
      }
      Counts counts(streams_, -1);
      const Array out = subject.push(chunk, subject.room(size), {lengths, counts});
      if (counts != due) {
        return AssertionFailure() << "a push gave other counts than it announced";
      }
      for (int64_t stream = 0; stream < streams_; ++stream) {
        collect(out, stream, counts[stream], stream);
      }
      for (int64_t stream = 0; stream < streams_; ++stream) {
        if (finished[stream] || pushed[stream] < ends[stream]) {
          continue;
        }
        const int64_t rows = in_step ? streams_ : 1;
        const Array tail = subject.finish(
            subject.room(0),
            {in_step ? std::nullopt : std::optional(stream), {counts.data(), size_t(rows)}});
        for (int64_t row = 0; row < rows; ++row) {
          collect(tail, row, counts[row], stream + row);
          finished[stream + row] = true;
        }
      }
    }
    for (int64_t stream = 0; stream < streams_; ++stream) {
      const Shape shape = {1, std::ssize(results[stream]) / subject.values, subject.values};
      const Array clip = part(input, {stream, 0, 0}, {1, ends[stream], input.shape[2]});
      if (auto same = same_bits({shape, results[stream]}, subject.whole(clip)); !same) {
        return same << " in stream " << stream << " of " << ends[stream] << " items";
      }
    }
    return AssertionSuccess();
  }

  AssertionResult streams_like_analysis(const AnalysisOptions& options, int samples, int chunk,
                                        std::optional<int64_t> pad_to = {}) {
    const DataType type = on_gpu() || draw(0, 2) > 0 ? DataType::float32 : DataType::float64;
    const DataType out_type =
        options.spectrum == Spectrum::complex ? complex_type(type) : real_type(type);
    const Analysis plan(options, device());
    Stream stream(options, device(), draw_chunks(type), pad_to);
    const auto by_frame = [&](const Array& out) {
      return options.layout == Layout::frames_last ? transposed(out) : out;
    };
    const Subject subject = {
        .values = by_frame({plan.output_shape(0, 0)}).shape[2],
        .room = [&](int64_t items) { return stream.max_frames(items); },
        .due = [&](int64_t items, int64_t index) { return stream.frames(items, index); },
        .push =
            [&](const Array& values, int64_t room, const Ragged& ragged) {
              const Staged in(device(), type, reshaped(values, {1, streams_, values.shape[1]}),
                              placement_);
              return by_frame(filled(out_type, stream.output_shape(room), [&](const View& out) {
                stream.push(in.view(), out, ragged);
              }));
            },
        .finish =
            [&](int64_t room, const Ending& ending) {
              Shape shape = stream.output_shape(room);
              shape[0] = std::ssize(ending.counts);
              return by_frame(
                  filled(out_type, shape, [&](const View& out) { stream.finish(out, ending); }));
            },
        .whole =
            [&](const Array& clip) {
              return by_frame(run(plan, transposed(clip),
                                  {.in_type = type, .out_type = out_type, .pad_to = pad_to}));
            }};
    // The second round shows that a finished stream starts afresh.
    const AssertionResult first = gives_the_whole(subject, noise({streams_, samples, 1}), chunk);
    return first ? gives_the_whole(subject, noise({streams_, samples, 1}, 2), chunk) : first;
  }

  /// Results of {1, streams, samples}.
  Array samples_of(int64_t rows, int64_t room, const std::function<void(const View&)>& call) {
    return reshaped(filled(DataType::float32, {1, rows, room}, call), {rows, room, 1});
  }

  void check(int on_cpu, int on_a_gpu, const std::function<AssertionResult()>& law) const {
    expect_always(!on_gpu() ? on_cpu : thorough() ? 8 * on_a_gpu : on_a_gpu, false, law);
  }

  Placement placement_;
  int64_t streams_ = 1;
};
HOPSIZE_SUITE_ON_EVERY_BACKEND(StreamTest);

TEST_P(StreamTest, AnyFraming) {
  check(300, 3, [&] {
    const int n_fft = draw(2, 40);
    const auto padding = static_cast<Padding>(draw(0, 4));
    const AnalysisOptions options = {
        .framing = {.n_fft = n_fft,
                    .hop_length = draw(1, padding == Padding::same ? n_fft : 2 * n_fft),
                    .win_length = draw(0, 1) == 0 ? n_fft : draw(1, n_fft),
                    .window = {.shape = WindowShape::hamming},
                    .window_align = static_cast<WindowAlign>(draw(0, 1)),
                    .preemphasis = 0.5 * draw(0, 1),
                    .padding = padding,
                    .pad_mode = static_cast<PadMode>(draw(0, 3)),
                    .last_frame = static_cast<LastFrame>(draw(0, 2))},
        .spectrum = static_cast<Spectrum>(draw(0, 2)),
        .fixed_frames = draw(0, 4) == 0 ? std::optional(draw(1, 9)) : std::nullopt,
        .layout = static_cast<Layout>(draw(0, 1))};
    return streams_like_analysis(
        options, 6 * n_fft, draw(2, 3 * n_fft),
        draw(0, 3) == 0 ? std::optional(draw(0, 8 * n_fft)) : std::nullopt);
  });
}

TEST_P(StreamTest, AModelsSteps) {
  check(300, 2, [&] {
    const int n_fft = draw(8, 24);
    AnalysisOptions options = {
        .framing = {.n_fft = n_fft,
                    .hop_length = draw(1, n_fft),
                    .padding = draw(0, 1) == 0 ? Padding::left : Padding::center,
                    .pad_mode = static_cast<PadMode>(draw(0, 3)),
                    .pad_left = draw(-2, 5),
                    .pad_right = draw(-2, 5),
                    .pad_end = 7 * draw(0, 1),
                    .min_length = 60 * draw(0, 1),
                    .length_multiple = draw(1, 20)},
        .spectrum = Spectrum::power,
        .dither = {0.5 * draw(0, 1), 3},
        .mean = {1}};
    if (draw(0, 1) == 0) {
      options.deltas = Deltas{draw(1, 2), draw(1, 2)};
    }
    if (draw(0, 1) == 0) {
      options.stack = Stacking{draw(1, 4), draw(1, 4)};
    }
    return streams_like_analysis(
        options, 9 * n_fft, draw(2, 3 * n_fft),
        draw(0, 3) == 0 ? std::optional(draw(0, 9 * n_fft)) : std::nullopt);
  });
}

TEST_P(StreamTest, PresetsAndBands) {
  for (const std::string& name : sweep<std::string>({"kaldi-fbank"}, presets())) {
    SCOPED_TRACE(name);
    check(2, 2, [&] { return streams_like_analysis(unnormalized(preset(name)), 6000, 1500); });
  }
  if (thorough()) {
    check(2, 2, [&] { return streams_like_analysis(band_levels({}), 6000, 1500); });
    // Pushes that fill every lane of the widest vectors.
    check(8, 2,
          [&] { return streams_like_analysis(unnormalized(preset("whisper-80")), 20000, 8000); });
  }
}

TEST_P(StreamTest, TheInverse) {
  check(200, 2, [&] {
    const int n_fft = draw(2, 40);
    const int win_length = draw(0, 1) == 0 ? n_fft : draw(1, n_fft);
    const SynthesisOptions options = {n_fft,
                                      draw(1, win_length),
                                      win_length,
                                      {.shape = WindowShape::hamming},
                                      static_cast<WindowAlign>(draw(0, 1)),
                                      static_cast<Padding>(draw(0, 2))};
    const bool polar = draw(0, 1) == 1;
    const Synthesis plan(options, device());
    SynthesisStream stream(options, device(),
                           draw_chunks(polar ? DataType::float32 : DataType::complex64),
                           MagnitudeScale::log);
    const auto with_views = [&](const Array& spectra, const auto& call) {
      const Staged first(device(), polar ? DataType::float32 : DataType::complex64,
                         polar ? mapped(spectra, [](Complex z) { return z.real(); }) : spectra,
                         placement_);
      const Staged phase(device(), DataType::float32,
                         mapped(spectra, [](Complex z) { return 4 * z.imag(); }), placement_);
      call(first.view(), phase.view());
    };
    const Subject subject = {
        .room = [&](int64_t items) { return stream.max_samples(items); },
        .due = [&](int64_t items, int64_t index) { return stream.samples(items, index); },
        .push =
            [&](const Array& spectra, int64_t room, const Ragged& ragged) {
              return samples_of(streams_, room, [&](const View& out) {
                with_views(spectra, [&](const View& first, const View& phase) {
                  polar ? stream.push_polar(first, phase, out, ragged)
                        : stream.push(first, out, ragged);
                });
              });
            },
        .finish =
            [&](int64_t room, const Ending& ending) {
              return samples_of(std::ssize(ending.counts), room,
                                [&](const View& out) { stream.finish(out, ending); });
            },
        .whole =
            [&](const Array& spectra) {
              return samples_of(1, plan.samples(spectra.shape[1]), [&](const View& out) {
                with_views(spectra, [&](const View& first, const View& phase) {
                  polar ? plan.run_polar(first, phase, out, MagnitudeScale::log)
                        : plan.run(first, out);
                });
              });
            }};
    return gives_the_whole(subject, complex_noise({streams_, 50, n_fft / 2 + 1}), draw(1, 20));
  });
}

TEST_P(StreamTest, Col2Im) {
  check(200, 3, [&] {
    Col2ImOptions options = {
        .kernel_size = draw(1, 9), .stride = draw(1, 6), .dilation = draw(1, 2)};
    const int span = (options.kernel_size - 1) * options.dilation + 1;
    options.padding_left = draw(0, span);
    options.padding_right = draw(0, span - options.padding_left);
    options.output_padding = draw(0, options.stride - 1);
    const int channels = draw(1, 3);
    const Col2Im plan(options, device());
    Col2ImStream stream(options, channels, device(), draw_chunks(DataType::float32));
    const Subject subject = {
        .values = channels,
        .room = [&](int64_t items) { return stream.max_samples(items); },
        .due = [&](int64_t items, int64_t index) { return stream.samples(items, index); },
        .push =
            [&](const Array& columns, int64_t room, const Ragged& ragged) {
              const Staged in(device(), DataType::float32, columns, placement_);
              return transposed(
                  filled(DataType::float32, {streams_, channels, room},
                         [&](const View& out) { stream.push(in.view(), out, ragged); }));
            },
        .finish =
            [&](int64_t room, const Ending& ending) {
              return transposed(filled(DataType::float32,
                                       {std::ssize(ending.counts), channels, room},
                                       [&](const View& out) { stream.finish(out, ending); }));
            },
        .whole = [&](const Array& columns) { return transposed(run(plan, columns, channels)); }};
    return gives_the_whole(subject, noise({streams_, 40, channels * options.kernel_size}),
                           draw(1, 15));
  });
}

TEST_P(StreamTest, WelchAtAnyTime) {
  check(5, 2, [&] {
    const int nperseg = on_gpu() ? 8 : draw(2, 12);
    const WelchOptions options = {.nperseg = nperseg};
    const Welch plan(options, device());
    WelchStream stream(options, device(), draw_chunks(DataType::float32));
    // Enough for every slot and total of an engine to be used more than once.
    const int samples = 20000 * nperseg;
    const Array signal = noise({1, streams_, samples});
    for (int pushed = 0; pushed < samples;) {
      const int size =
          std::min(draw(0, 2) == 0 ? draw(0, 50) : draw(0, samples / 4), samples - pushed);
      const Array chunk = part(signal, {0, 0, pushed}, {1, streams_, size});
      stream.push(Staged(device(), DataType::float32, chunk, placement_).view());
      pushed += size;
      if (stream.segments() > 0) {
        const Array psd = filled(DataType::float32, {1, streams_, nperseg / 2 + 1},
                                 [&](const View& out) { stream.psd(out); });
        if (auto same = same_bits(psd, run(plan, part(signal, {}, {1, streams_, pushed}))); !same) {
          return same << " after " << pushed << " samples";
        }
      }
    }
    return AssertionSuccess();
  });
}

TEST_P(StreamTest, Stacks) {
  for (const Stacking& stack : sweep<Stacking>({{7, 6}}, {{2, 2}, {5, 1}, {2, 5}})) {
    AnalysisOptions options = {
        .sr = 8000,
        .framing = {.n_fft = 16, .hop_length = 4, .pad_mode = PadMode::reflect},
        .spectrum = Spectrum::power,
        .stack = stack};
    expect_always(on_gpu() ? 3 : 40, false,
                  [&] { return streams_like_analysis(options, 900, 70); });
  }
}

TEST_P(StreamTest, Resampling) {
  for (const ResampleOptions& options : sweep<ResampleOptions>(
           {{3, 2}, {441, 160, ResampleFilter::sinc_interp_hann}}, {{1, 2}, {16001, 16000}})) {
    const Resample plan(options, device());
    check(8, 2, [&] {
      ResampleStream stream(options, device(), draw_chunks(DataType::float32));
      const Subject subject = {
          .room = [&](int64_t items) { return stream.max_samples(items); },
          .due = [&](int64_t items, int64_t index) { return stream.samples(items, index); },
          .push =
              [&](const Array& values, int64_t room, const Ragged& ragged) {
                const Staged in(device(), DataType::float32,
                                reshaped(values, {1, streams_, values.shape[1]}), placement_);
                return samples_of(streams_, room,
                                  [&](const View& out) { stream.push(in.view(), out, ragged); });
              },
          .finish =
              [&](int64_t room, const Ending& ending) {
                return samples_of(std::ssize(ending.counts), room,
                                  [&](const View& out) { stream.finish(out, ending); });
              },
          .whole =
              [&](const Array& clip) {
                const Staged in(device(), DataType::float32, transposed(clip));
                return samples_of(1, plan.samples(clip.shape[1]),
                                  [&](const View& out) { plan.run(in.view(), out); });
              }};
      return gives_the_whole(subject, noise({streams_, 12'000, 1}), 2500);
    });
  }
}

TEST_P(StreamTest, FramesOfAResampledSignal) {
  for (const ResampleFilter filter :
       sweep({ResampleFilter::soxr_hq}, {ResampleFilter::sinc_interp_hann})) {
    const AnalysisOptions options = {.sr = 16000,
                                     .framing = {.n_fft = 32,
                                                 .hop_length = 20,
                                                 .preemphasis = 0.5,
                                                 .pad_mode = PadMode::reflect},
                                     .spectrum = Spectrum::power,
                                     .input_sr = 24000,
                                     .res_type = filter};
    check(16, 2, [&] {
      return streams_like_analysis(options, 12'000, 2500,
                                   draw(0, 1) == 0 ? std::optional(draw(0, 9000)) : std::nullopt);
    });
  }
}

TEST_P(StreamTest, AChunkLongerThanTheHistory) {
  const AnalysisOptions options = preset("kaldi-fbank");
  const Array clips = speech_clips(2, 600'000);
  Stream stream(options, device(), {.streams = 2});
  const Staged out(device(), DataType::float32, stream.output_shape(stream.frames(600'000)));
  stream.push(Staged(device(), DataType::float32, clips).view(), out.view(), {}, {});
  EXPECT_TRUE(same_bits(out.read(), analyze(options, clips)));
}

TEST_P(StreamTest, NormalizingAfterwardsGivesThePreset) {
  AnalysisOptions cepstra = preset("whisper-80");
  cepstra.cepstrum = Cepstrum{};
  AnalysisOptions cut = preset("lfm2-audio");
  cut.fixed_frames = 30;
  AnalysisOptions extended = preset("whisper-80");
  extended.fixed_frames = 70;
  const Array clip = speech_clips(1, 9000);
  for (const AnalysisOptions& options :
       sweep({preset("whisper-80")},
             {preset("nemo-80"), preset("lfm2-audio"), cepstra, cut, extended})) {
    const Array frames = analyze(unnormalized(options), clip);
    const int axis = options.layout == Layout::frames_last ? 2 : 1;
    Normalizer normalizer(options);
    for (const auto& [first, count] :
         {std::pair<int64_t, int64_t>{0, 7}, {7, frames.shape[axis] - 7}}) {
      Shape origin = {};
      Shape shape = frames.shape;
      origin[axis] = first;
      shape[axis] = count;
      normalizer.measure(Staged({}, DataType::float32, part(frames, origin, shape)).view());
    }
    const Staged out({}, DataType::float32, normalizer.output_shape());
    normalizer.apply(Staged({}, DataType::float32, frames).view(), out.view());
    EXPECT_TRUE(near(out.read(), analyze(options, clip)));
  }
}

}  // namespace
}  // namespace hopsize::test
