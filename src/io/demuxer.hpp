#pragma once

#include <cstdint>
#include <exception>

#include "io/container.hpp"
#include "io/ffmpeg.hpp"
#include "io/input_file.hpp"

namespace hopsize::io {

/// The packets of a file's main audio stream. FFmpeg gets the file's bytes and can open nothing.
class Demuxer {
 public:
  Demuxer(InputFile& file, const ContainerFacts& facts);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// False at the end.
  bool read(AVPacket& packet);
  /// After the last packet: throws if the container shows that the file was cut.
  void require_whole(double decoded_seconds);
  /// Whether the header counts the samples exactly, so that `require_whole` misses no loss.
  [[nodiscard]] bool counts_samples() const;

 private:
  static int read_bytes(void* self, std::uint8_t* target, int count);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);

  void recognize();
  void open();
  void choose_stream();
  [[nodiscard]] bool is_one_of(const char* formats) const;
  [[noreturn]] void fail(int status);
  void require_declared_bytes();
  [[nodiscard]] bool declares_duration() const;

  InputFile& file_;
  ContainerFacts facts_;
  /// Exceptions cannot pass through FFmpeg, so a failed read waits here.
  std::exception_ptr read_failure_;
  InputFormat* kind_ = nullptr;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  /// Where the packets so far end, in the stream's time base.
  std::int64_t end_time_ = 0;
  bool last_packet_cut_ = false;
};

}  // namespace hopsize::io
