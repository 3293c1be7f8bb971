#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

struct ReadOptions {
  /// Default: the file's own.
  std::optional<double> sample_rate = {};
  /// One channel, counted from 0, or all of them. Default: their mean.
  std::optional<int> channel = {};
  bool all_channels = false;
  /// A .npy signal does not state its rate, and is refused without this.
  std::optional<double> npy_rate = {};
  /// Takes a .npy signal's integers as numbers, not as PCM.
  bool npy_at_face_value = false;
};

/// Decodes a file's sound chunk by chunk, with silence where some is missing.
/// A file that is not audio, or is truncated, ends in a FileError that names the cause.
class AudioReader {
 public:
  AudioReader(InputFile& file, const ReadOptions& options);
  ~AudioReader();

  /// Both are those of what `read` gives.
  [[nodiscard]] double sample_rate() const;
  [[nodiscard]] int channels() const;
  /// That of the file's own samples.
  [[nodiscard]] SampleType sample_type() const;

  /// Appends the next samples, the channels taking turns, and returns whether there may be more.
  /// The file is known to be whole only once this has returned false. T is float or double, the
  /// same in every call.
  template <class T>
  bool read(std::vector<T>& samples);
  /// Flaws that did not stop the reading, each a message that starts with the file's name.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hopsize::io
