#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hopsize::io {

/// All in the host's byte order.
enum class SampleType { uint8, int16, int24, int32, int64, float32, float64 };

/// Samples as their source holds them, valid until it gives the next.
struct SampleBlock {
  SampleType type = SampleType::float32;
  /// One for each channel, or a single one in which the channels take turns.
  std::span<const std::uint8_t* const> planes;
  int channels = 1;
  /// For each channel.
  std::int64_t count = 0;
  double rate = 0;
};

class SampleSource {
 public:
  virtual ~SampleSource() = default;
  /// Nothing at the end. Throws a FileError in its place if the file is not whole, or holds
  /// no samples.
  virtual std::optional<SampleBlock> next() = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

}  // namespace hopsize::io
