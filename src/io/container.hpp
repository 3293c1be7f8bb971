#pragma once

// FFmpeg takes most cut files for shorter ones, and a few WAV forms for other samples than they
// hold. These read just enough of a container to tell.

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/input_file.hpp"
#include "io/sample_source.hpp"

namespace hopsize::io {

/// A WAV's samples, if they are all there and need no decoding.
struct PlainSamples {
  SampleType type = SampleType::int16;
  int channels = 0;
  std::int64_t rate = 0;
  /// The bytes of one sample of every channel.
  std::int64_t frame_bytes = 0;
  std::int64_t offset = 0;
  std::int64_t frames = 0;
};

struct ContainerFacts {
  /// The file is truncated if it has fewer bytes.
  std::optional<std::int64_t> declared_bytes = {};
  /// A WAV whose writer could not fill in its size: the samples run to the end of the file.
  bool unsized_wav = false;
  /// The bytes that each sample of an integer WAV takes; otherwise 0.
  int integer_bytes = 0;
  std::optional<PlainSamples> plain = {};
};

/// Throws a FileError for a WAV that FFmpeg would misread.
ContainerFacts inspect_container(InputFile& file);

bool ends_inside_ogg_page(std::string_view tail);

}  // namespace hopsize::io
