#pragma once

// Operations on signals that arrive in chunks. Joined end to end, the results of the pushes and of
// `finish` are the bits that one call on the same device gives, however the signal was cut.
//
// On the CPU, no call but a constructor allocates or locks, unless it throws or is allowed more
// threads than one. A call that is refused changes nothing; one that fails half way leaves its
// streams broken, and they refuse every call until `reset`. One thread at a time may use an object.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hopsize/analysis.hpp"
#include "hopsize/col2im.hpp"
#include "hopsize/device.hpp"
#include "hopsize/export.hpp"
#include "hopsize/resample.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/view.hpp"
#include "hopsize/welch.hpp"

namespace hopsize {

/// What every push will bring, so that all buffers can be made beforehand.
struct StreamOptions {
  /// The independent signals that one push advances.
  std::int64_t streams = 1;
  /// Default: float32, or complex64 for a SynthesisStream.
  std::optional<DataType> type = {};
  /// Where the chunks lie. Each result may lie on the host or on the device.
  Memory memory = Memory::host;
};

/// For streams that are not in step. Each span is empty or has one value for each stream, on the
/// host.
struct Ragged {
  /// How much of each stream's part of the chunk is input; empty if all of it is.
  std::span<const std::int64_t> lengths = {};
  /// Receives the length of each stream's result. What follows it in `out` means nothing.
  std::span<std::int64_t> counts = {};
};

/// Which streams a `finish` ends.
struct Ending {
  /// Default: all. With one, `out` and `counts` are for that one alone, and the others go on.
  std::optional<std::int64_t> stream = {};
  /// As in Ragged.
  std::span<std::int64_t> counts = {};
};

/// How streams run by default. Waking other threads takes a lock; `{}` allows that for long chunks.
inline constexpr RunOptions kOnThisThread = {.threads = 1};

/// An Analysis, chunk by chunk.
class HOPSIZE_API Stream {
 public:
  /// Refuses options for which `needs_whole_clip` holds. Samples past `pad_to` are dropped, and
  /// `finish` gives the frames of the zeros that a shorter clip lacks.
  explicit Stream(const AnalysisOptions& options, const Device& device = {},
                  const StreamOptions& chunks = {}, std::optional<std::int64_t> pad_to = {});
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  /// Frame t is given at the latest when t * hop_length + latency() samples have been pushed.
  /// With `input_sr`, the hop is scaled to that rate.
  [[nodiscard]] std::int64_t latency() const;
  /// The frames that a push of this many samples would now give.
  [[nodiscard]] std::int64_t frames(std::int64_t samples, std::int64_t stream = 0) const;
  /// The frames that `finish` would now give.
  [[nodiscard]] std::int64_t tail_frames(std::int64_t stream = 0) const;
  /// Enough, at any time, for a push of up to this many samples and for `finish`.
  [[nodiscard]] std::int64_t max_frames(std::int64_t samples) const;
  /// {streams, frames, values} or {streams, values, frames}.
  [[nodiscard]] Shape output_shape(std::int64_t frames) const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// `chunk` is {1, streams, samples}, with any strides. `out` is as for Analysis::run, with room
  /// for at least the frames that become complete. Writes those at its start, and returns how many
  /// they are; the most of any stream.
  std::int64_t push(const ConstView& chunk, const View& out, const Ragged& ragged = {},
                    const RunOptions& how = kOnThisThread);
  /// The same for the frames that waited for the end. The next push starts a new clip.
  std::int64_t finish(const View& out, const Ending& ending = {},
                      const RunOptions& how = kOnThisThread);
  /// Forgets one stream's clip, or by default all.
  void reset(std::optional<std::int64_t> stream = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether a step, the logarithm's `top` or `standardize`, needs statistics of the whole clip.
HOPSIZE_API bool needs_whole_clip(const AnalysisOptions& options);

/// The steps before such a one, which can be streamed. Other options come back unchanged.
HOPSIZE_API AnalysisOptions unnormalized(const AnalysisOptions& options);

/// The steps that `unnormalized` leaves out, for one clip, on the host. Measuring every frame and
/// then applying gives the result of Analysis, to within rounding, in bounded memory.
class HOPSIZE_API Normalizer {
 public:
  /// Takes the original options, and refuses those for which `needs_whole_clip` does not hold.
  explicit Normalizer(const AnalysisOptions& options);
  Normalizer(Normalizer&& other) noexcept;
  Normalizer& operator=(Normalizer&& other) noexcept;
  ~Normalizer();

  /// Adds the clip's next frames to the statistics. They are {1, frames, values} or
  /// {1, values, frames}, as the layout says, float32 or float64, with any strides.
  void measure(const ConstView& frames);
  /// The frames of the result that the first `measured` of the measured frames complete.
  [[nodiscard]] std::int64_t frames(std::int64_t measured) const;

  /// The whole result for the frames measured so far. `fixed_frames` makes its frames differ in
  /// number from those, and a cepstrum after `top` its values.
  [[nodiscard]] Shape output_shape() const;
  /// Normalises the frames from number `first` on by the statistics so far. `out` has their type,
  /// and may be `frames` itself. If it has fewer frames the rest are cut; any more hold what
  /// follows a clip's own. If a result needs several frames, they must come in order, `out` lies
  /// apart, and it gets the results that they complete.
  void apply(const ConstView& frames, const View& out, std::int64_t first = 0);
  /// Forgets the statistics.
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A running Welch estimate of channels that advance in step.
class HOPSIZE_API WelchStream {
 public:
  explicit WelchStream(const WelchOptions& options, const Device& device = {},
                       const StreamOptions& chunks = {});
  WelchStream(WelchStream&& other) noexcept;
  WelchStream& operator=(WelchStream&& other) noexcept;
  ~WelchStream();

  /// The samples that the first estimate needs: nperseg.
  [[nodiscard]] std::int64_t latency() const;
  /// The complete segments so far.
  [[nodiscard]] std::int64_t segments() const;
  [[nodiscard]] std::vector<double> frequencies() const;

  /// `chunk` is {1, streams, samples}, with any strides.
  void push(const ConstView& chunk, const RunOptions& how = kOnThisThread);
  /// What Welch::run and Welch::run_peaks give for the signal so far, which may then go on.
  /// Both need at least one segment.
  void psd(const View& out, const RunOptions& how = kOnThisThread);
  void peaks(const Peaks& out, const PeakOptions& options = {},
             const RunOptions& how = kOnThisThread);
  /// `psd`, then `reset`.
  void finish(const View& out, const RunOptions& how = kOnThisThread);
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A Resample, chunk by chunk. Its members work as those of Stream do.
class HOPSIZE_API ResampleStream {
 public:
  explicit ResampleStream(const ResampleOptions& options, const Device& device = {},
                          const StreamOptions& chunks = {});
  ResampleStream(ResampleStream&& other) noexcept;
  ResampleStream& operator=(ResampleStream&& other) noexcept;
  ~ResampleStream();

  /// Sample n is given at the latest when n * orig_sr / target_sr + latency() have been pushed.
  [[nodiscard]] std::int64_t latency() const;
  [[nodiscard]] std::int64_t samples(std::int64_t samples, std::int64_t stream = 0) const;
  [[nodiscard]] std::int64_t tail_samples(std::int64_t stream = 0) const;
  [[nodiscard]] std::int64_t max_samples(std::int64_t samples) const;

  /// From {1, streams, samples}, with any strides, to the start of {1, streams, room}.
  std::int64_t push(const ConstView& chunk, const View& out, const Ragged& ragged = {},
                    const RunOptions& how = kOnThisThread);
  std::int64_t finish(const View& out, const Ending& ending = {},
                      const RunOptions& how = kOnThisThread);
  void reset(std::optional<std::int64_t> stream = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A Synthesis, frame by frame. Its members work as those of Stream do.
class HOPSIZE_API SynthesisStream {
 public:
  /// Chunks of a complex type go to `push`; those of a real type, on this scale, to `push_polar`.
  explicit SynthesisStream(const SynthesisOptions& options, const Device& device = {},
                           const StreamOptions& chunks = {},
                           MagnitudeScale scale = MagnitudeScale::linear);
  SynthesisStream(SynthesisStream&& other) noexcept;
  SynthesisStream& operator=(SynthesisStream&& other) noexcept;
  ~SynthesisStream();

  /// T > 0 frames have given max(0, T * hop_length - latency()) samples. It is negative where the
  /// signal starts with zeros that no window covers.
  [[nodiscard]] std::int64_t latency() const;
  [[nodiscard]] std::int64_t samples(std::int64_t frames, std::int64_t stream = 0) const;
  /// For the natural length, or for the `length` that `finish` is to be given.
  [[nodiscard]] std::int64_t tail_samples(std::int64_t stream = 0,
                                          std::optional<std::int64_t> length = {}) const;
  /// Enough for a push of up to this many frames, and for a `finish` without `length`.
  [[nodiscard]] std::int64_t max_samples(std::int64_t frames) const;

  /// From {streams, frames, n_fft/2 + 1}, with any strides, to the start of {1, streams, room}.
  std::int64_t push(const ConstView& spectra, const View& out, const Ragged& ragged = {},
                    const RunOptions& how = kOnThisThread);
  std::int64_t push_polar(const ConstView& magnitude, const ConstView& phase, const View& out,
                          const Ragged& ragged = {}, const RunOptions& how = kOnThisThread);
  /// `length` is that of the whole signal, which is cut or extended to it. It must be at least
  /// what the pushes have given.
  std::int64_t finish(const View& out, const Ending& ending = {},
                      std::optional<std::int64_t> length = {},
                      const RunOptions& how = kOnThisThread);
  void reset(std::optional<std::int64_t> stream = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A Col2Im, step by step. Its members work as those of Stream do.
class HOPSIZE_API Col2ImStream {
 public:
  Col2ImStream(const Col2ImOptions& options, std::int64_t channels, const Device& device = {},
               const StreamOptions& chunks = {});
  Col2ImStream(Col2ImStream&& other) noexcept;
  Col2ImStream& operator=(Col2ImStream&& other) noexcept;
  ~Col2ImStream();

  /// T steps have given max(0, T * stride - latency()) samples.
  [[nodiscard]] std::int64_t latency() const;
  [[nodiscard]] std::int64_t samples(std::int64_t steps, std::int64_t stream = 0) const;
  /// 0 if the padding removes more than the steps have given.
  [[nodiscard]] std::int64_t tail_samples(std::int64_t stream = 0) const;
  [[nodiscard]] std::int64_t max_samples(std::int64_t steps) const;

  /// From {streams, steps, channels * kernel_size}, with any strides, to the start of
  /// {streams, channels, room}.
  std::int64_t push(const ConstView& columns, const View& out, const Ragged& ragged = {},
                    const RunOptions& how = kOnThisThread);
  std::int64_t finish(const View& out, const Ending& ending = {},
                      const RunOptions& how = kOnThisThread);
  void reset(std::optional<std::int64_t> stream = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hopsize
