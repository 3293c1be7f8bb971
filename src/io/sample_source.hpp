#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hopsize::io {

/// All in the host's byte order. An int24 is the top of an int32. Those from int32 on are more
/// precise than float32.
enum class SampleType { uint8, int16, int24, float32, int32, int64, float64 };

/// Timestamps that are late by less are only rounded, or taken from an unsteady clock.
inline constexpr double kShortestHoleSeconds = 0.015;
/// A longer leap is a clock that was set, not sound that was lost.
inline constexpr double kLongestHoleSeconds = 3600;

/// More than any file holds.
inline constexpr std::int64_t kAllSamples = std::int64_t{1} << 53;

/// Samples as their source holds them, valid until it gives the next.
struct SampleBlock {
  SampleType type = SampleType::float32;
  /// One for each channel, or a single one in which the channels take turns.
  std::span<const std::uint8_t* const> planes;
  int channels = 1;
  /// For each channel.
  std::int64_t count = 0;
  double rate = 0;
  /// How many were lost just before these.
  std::int64_t missing = 0;
  /// How many the planes hold before these.
  std::int64_t first = 0;
};

class SampleSource {
 public:
  virtual ~SampleSource() = default;
  /// Nothing at the end. Throws a FileError in its place if the file is not whole.
  /// The next `unwanted` samples must be counted rightly, but their planes will not be read.
  virtual std::optional<SampleBlock> next(std::int64_t unwanted) = 0;
  /// A guess at the whole length, or 0.
  [[nodiscard]] virtual double likely_seconds() const { return 0; }
  /// The first flaw that neither stopped the reading nor shows as `missing`, or nothing.
  [[nodiscard]] const std::string& warning() const { return warning_; }

 protected:
  void warn(std::string flaw) {
    if (warning_.empty()) {
      warning_ = std::move(flaw);
    }
  }

 private:
  std::string warning_;
};

}  // namespace hopsize::io
