#pragma once

#include <cstdint>
#include <string>

#include "io/container.hpp"
#include "io/ffmpeg.hpp"
#include "io/input_file.hpp"

namespace hopsize::io {

/// The packets of a file's main audio stream. FFmpeg gets the file's bytes and can open nothing.
class Demuxer {
 public:
  /// The most, in seconds, by which an MP4's edit list is rounded.
  static constexpr double kEditListRounding = 1.0 / 600;

  explicit Demuxer(InputFile& file);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  [[nodiscard]] const AVFormatContext& format() const { return *format_; }
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// `formats` are FFmpeg's names, with commas between.
  [[nodiscard]] bool is_one_of(const char* formats) const;
  /// An MP4 track's duration without its edit list, in the stream's time base; otherwise 0.
  [[nodiscard]] std::int64_t unedited_duration() const { return unedited_duration_; }

  /// False at the end.
  bool read(AVPacket& packet);
  /// After the last packet: what FFmpeg has passed over without a word.
  Flaw flaw();
  /// Whether the writer could go back to the header, so that its duration is true too.
  [[nodiscard]] bool declares_size() const { return declared_size_ > 0; }
  /// Only in a stream that has no container.
  [[nodiscard]] bool has_tag_at(std::int64_t offset) const;
  /// As io::check_size. For a pipe, only after the last packet.
  std::string check_size();

 private:
  static int read_bytes(void* self, std::uint8_t* target, int count);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);

  void recognize();
  Owned<AVFormatContext> open(const char* flag, bool is_set);
  void choose_stream();
  /// Whether it may do so by its rounding alone.
  [[nodiscard]] bool edit_list_drops_last_packet() const;
  [[noreturn]] void fail(int status);

  InputFile& file_;
  std::int64_t declared_size_;
  std::int64_t position_ = 0;
  InputFormat* kind_ = nullptr;
  Owned<AVIOContext> bytes_;
  Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  std::int64_t unedited_duration_ = 0;
  bool last_packet_cut_ = false;
};

}  // namespace hopsize::io
