#pragma once

// Decoders take most cut files for shorter ones. These tell the two apart.

#include <cstdint>
#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace hopsize::io {

enum class Flaw { none, damaged, cut };

/// Bytes past the end count as zero. The result is small enough to add offsets to.
std::int64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count);

/// The size of the whole file by its RIFF, Wave64 or Matroska header; otherwise 0.
std::int64_t declared_size(InputFile& file);

/// Whether this is what a program that cannot seek writes for a size: zero, or huge and round.
bool is_placeholder(std::int64_t size);

/// Throws if the file was cut. Returns a warning if it is so much shorter than declared that this
/// may as well be a placeholder, and otherwise nothing.
std::string check_size(InputFile& file, std::int64_t declared);

/// Whether the frames' numbers rise all through the FLAC at `start`, and stay within its length, as
/// far as a few of them show. In joined files they start again, which misleads a seek.
/// `sample_bytes` counts all channels.
bool is_one_flac_stream(InputFile& file, std::int64_t start, std::int64_t samples,
                        std::int64_t sample_bytes);

/// For a seekable file.
Flaw flaw_of_ogg_pages(InputFile& file);

FileError truncated(const InputFile& file, const std::string& evidence);

}  // namespace hopsize::io
