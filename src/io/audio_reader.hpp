#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

struct ReadOptions {
  /// One channel, counted from 0, or all of them. Default: their mean.
  std::optional<int> channel = {};
  bool all_channels = false;
  /// A .npy signal does not state its rate, and is refused without this.
  std::optional<double> npy_rate = {};
  /// Takes a .npy signal's integers as numbers, not as PCM.
  bool npy_at_face_value = false;
  /// Takes a complex .npy signal as two channels, its parts.
  bool npy_complex = false;
  /// The part to read, in seconds. A negative offset counts from the end.
  double offset = 0;
  std::optional<double> duration = {};
  /// Sees samples that have more bits than a float, before they are rounded to one.
  std::function<void(std::span<const double>)> before_rounding = {};
};

/// What a file starts with.
struct AudioFormat {
  double rate = 0;
  int channels = 0;
  SampleType type = SampleType::float32;
};

/// Decodes a file's sound chunk by chunk, at its own rate, with silence where some is missing.
/// A file that is not audio, or is truncated, ends in a FileError that names the cause.
class AudioReader {
 public:
  AudioReader(InputFile& file, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] const AudioFormat& format() const { return format_; }
  /// Both are those of what the next `read` gives. Joined MP3 and Ogg streams can change rate.
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] int channels() const { return options_.all_channels ? format_.channels : 1; }
  /// A guess at what is left to read, good only for reserving room.
  [[nodiscard]] double likely_seconds() const;

  /// Appends the next samples, the channels taking turns, and returns whether there may be more.
  /// The file is known to be whole only once its end is reached. T is float or double.
  template <class T>
  bool read(std::vector<T>& samples);
  /// Goes to the end, decoding as little as it can, and returns the length at the format's rate.
  std::int64_t skip_to_end();
  /// Flaws that did not stop the reading, each a message that starts with the file's name.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  template <class T>
  void take(std::int64_t count, std::vector<T>& samples);
  /// Moves on by that many samples of the block, its silence first.
  void advance(std::int64_t count);
  /// Leaves a block that is not empty, or none.
  void skip_to(double position);
  [[nodiscard]] std::int64_t samples_until(double position) const;

  const InputFile& file_;
  ReadOptions options_;
  std::unique_ptr<SampleSource> source_;
  /// What is left of it.
  std::optional<SampleBlock> block_;
  AudioFormat format_;
  double rate_ = 0;
  /// Both count samples at the format's rate.
  double position_ = 0;
  double end_ = 0;
  double silent_seconds_ = 0;
  std::optional<double> first_hole_;
  bool all_finite_ = true;
};

}  // namespace hopsize::io
