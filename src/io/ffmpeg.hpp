#pragma once

// FFmpeg's functions, owners for its objects, and what differs between its versions.

#include <array>
#include <memory>
#include <new>
#include <string>

#include "base/library.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
}

namespace hopsize::io {

struct Ffmpeg {
  /// Every failure becomes one exception; FFmpeg's own lines would only surround it.
  Ffmpeg() { av_log_set_level(AV_LOG_QUIET); }

  /// libavcodec and libavutil come with it.
  detail::Library<> library{{detail::library_file("avformat", LIBAVFORMAT_VERSION_MAJOR)}};
  HOPSIZE_IMPORT(av_dict_free);
  HOPSIZE_IMPORT(av_dict_get);
  HOPSIZE_IMPORT(av_dict_set);
  HOPSIZE_IMPORT(av_dict_set_int);
  HOPSIZE_IMPORT(av_frame_alloc);
  HOPSIZE_IMPORT(av_frame_free);
  HOPSIZE_IMPORT(av_freep);
  HOPSIZE_IMPORT(av_get_packed_sample_fmt);
  HOPSIZE_IMPORT(av_log_set_level);
  HOPSIZE_IMPORT(av_malloc);
  HOPSIZE_IMPORT(av_match_ext);
  HOPSIZE_IMPORT(av_match_list);
  HOPSIZE_IMPORT(av_packet_alloc);
  HOPSIZE_IMPORT(av_packet_free);
  HOPSIZE_IMPORT(av_packet_unref);
  HOPSIZE_IMPORT(av_parse_time);
  HOPSIZE_IMPORT(av_probe_input_buffer2);
  HOPSIZE_IMPORT(av_read_frame);
  HOPSIZE_IMPORT(av_sample_fmt_is_planar);
  HOPSIZE_IMPORT(av_strerror);
  HOPSIZE_IMPORT(avcodec_alloc_context3);
  HOPSIZE_IMPORT(avcodec_descriptor_get);
  HOPSIZE_IMPORT(avcodec_find_decoder);
  HOPSIZE_IMPORT(avcodec_free_context);
  HOPSIZE_IMPORT(avcodec_get_name);
  HOPSIZE_IMPORT(avcodec_open2);
  HOPSIZE_IMPORT(avcodec_parameters_to_context);
  HOPSIZE_IMPORT(avcodec_receive_frame);
  HOPSIZE_IMPORT(avcodec_send_packet);
  HOPSIZE_IMPORT(avformat_alloc_context);
  HOPSIZE_IMPORT(avformat_close_input);
  HOPSIZE_IMPORT(avformat_find_stream_info);
  HOPSIZE_IMPORT(avformat_open_input);
  HOPSIZE_IMPORT(avio_alloc_context);
  HOPSIZE_IMPORT(avio_context_free);
  HOPSIZE_IMPORT(avio_seek);
};

/// A distribution's build brings over a hundred libraries, which take longer to load than a
/// five-minute WAV takes to analyse.
inline const Ffmpeg& ffmpeg() { return detail::loaded<Ffmpeg>(); }

struct FfmpegDeleter {
  void operator()(AVCodecContext* codec) const { ffmpeg().avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { ffmpeg().avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { ffmpeg().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { ffmpeg().av_packet_free(&packet); }
  void operator()(AVIOContext* bytes) const {
    ffmpeg().av_freep(&bytes->buffer);
    ffmpeg().avio_context_free(&bytes);
  }
};

template <class T>
using Owned = std::unique_ptr<T, FfmpegDeleter>;

template <class T>
Owned<T> own(T* allocated) {
  if (allocated == nullptr) {
    throw std::bad_alloc();
  }
  return Owned<T>(allocated);
}

inline std::string error_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text = {};
  ffmpeg().av_strerror(status, text.data(), text.size());
  return text.data();
}

// FFmpeg 5.1 replaced channel counts and masks by layouts.
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 28, 100)
inline int channel_count(const AVFrame& frame) { return frame.ch_layout.nb_channels; }
#else
inline int channel_count(const AVFrame& frame) { return frame.channels; }
#endif

#if LIBAVFORMAT_VERSION_MAJOR >= 59
using InputFormat = const AVInputFormat;
#else
using InputFormat = AVInputFormat;
#endif

}  // namespace hopsize::io
