#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "hopsize/stream.hpp"
#include "io/audio_reader.hpp"

namespace hopsize::io {

/// A reader's samples at `target_sr`. T is float, or on the CPU double.
template <class T>
class ResampledReader {
 public:
  /// `orig_sr` is left to the reader.
  ResampledReader(AudioReader& reader, const ResampleOptions& options, Device device = {},
                  const RunOptions& how = kOnThisThread);

  /// As AudioReader::read.
  bool read(std::vector<T>& samples);

 private:
  struct Resampler {
    ResampleStream stream;
    /// The samples of a channel in one push.
    std::int64_t step;
  };
  using Resamplers = std::map<std::string, Resampler>;

  /// This thread's, kept because making one takes longer than a short file does.
  static Resamplers& idle();
  void open();
  /// Lets `fill` write this many results for each channel, and adds them to `samples`.
  void append(std::vector<T>& samples, std::int64_t count, const auto& fill);

  AudioReader& reader_;
  ResampleOptions options_;
  Device device_;
  RunOptions how_;
  typename Resamplers::node_type resampler_;
  std::vector<T> waiting_;
  std::vector<T> next_;
  std::vector<T> by_channel_;
  bool has_more_ = true;
};

}  // namespace hopsize::io
