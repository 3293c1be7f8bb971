#pragma once

#include <cstdint>
#include <optional>

#include "io/demuxer.hpp"

namespace hopsize::io {

/// Holds decoded frames against their container's times, to find the holes between them and the
/// padding after them. Times are in seconds.
class Timeline {
 public:
  struct Place {
    /// What is missing before the frame.
    double hole = 0;
    /// The samples that are sound, not the encoder's delay or padding.
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  /// `pts` is in the stream's time base.
  struct Frame {
    std::int64_t pts = 0;
    int samples = 0;
    int rate = 0;
  };

  explicit Timeline(const Demuxer& demuxer);

  /// Each packet before it is decoded, which may move its time, and again if that fails.
  void add(AVPacket& packet);
  void lose(const AVPacket& packet, bool is_one_frame);
  Place place(const Frame& frame);

  /// After the last frame: how much is known to be missing behind it.
  [[nodiscard]] double lost_ending() const;
  /// What the header says, if it is known to count every sample; otherwise 0.
  [[nodiscard]] double counted_duration() const;
  /// After the last packet: what the header says, if they fall short of it.
  [[nodiscard]] std::optional<double> unreached_duration(double decoded) const;

 private:
  /// Moves later times by as many frames as would fill these bytes of a bare stream, less `kept`.
  void skip_damage(std::int64_t offset, std::int64_t bytes, int kept);
  [[nodiscard]] double seconds(std::int64_t ticks) const;
  [[nodiscard]] double declared_duration() const;
  /// Where a Matroska track ends by its header; otherwise 0.
  [[nodiscard]] double matroska_end() const;
  /// Where an MP4's sound ends.
  [[nodiscard]] double end() const;

  const Demuxer& demuxer_;
  const AVStream& stream_;
  /// Whether times are only a count of the packets.
  bool is_bare_;
  std::int64_t tagged_samples_;
  /// How long a film runs before its sound starts.
  double lead_ = 0;
  std::optional<double> first_packet_;
  double packets_end_ = 0;
  std::optional<double> frames_end_;
  std::int64_t delay_left_ = 0;
  double longest_frame_ = 0;
  bool has_lost_ = false;
  /// For the length of damage in a bare stream.
  double bytes_ = 0;
  /// Not yet in `bytes_`, since it may be the damage.
  int last_size_ = 0;
  double packets_ = 0;
  std::int64_t next_offset_ = 0;
  std::int64_t packet_ticks_ = 0;
  std::int64_t lost_ticks_ = 0;
};

}  // namespace hopsize::io
