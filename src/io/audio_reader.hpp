#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/input_file.hpp"

namespace hopsize::io {

/// Decodes a file's sound chunk by chunk, as one channel at the given rate.
/// A file that is not audio, or is truncated, ends in a FileError that names the cause.
class AudioReader {
 public:
  AudioReader(InputFile& file, int sample_rate);
  ~AudioReader();

  /// Appends the next samples, and returns whether there may be more. The file is known to be
  /// whole only once this has returned false.
  bool read(std::vector<float>& samples);
  /// Flaws that did not stop the reading, each a message that starts with the file's name.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace hopsize::io
