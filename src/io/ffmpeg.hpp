#pragma once

// FFmpeg's functions, owners for its objects, and what differs between its versions.

#include <array>
#include <memory>
#include <new>
#include <string>

#include "io/decoder_imports.hpp"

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
  HOPSIZE_DECODER("avformat", LIBAVFORMAT_VERSION_MAJOR);
  HOPSIZE_FROM_DECODER(av_dict_free);
  HOPSIZE_FROM_DECODER(av_dict_get);
  HOPSIZE_FROM_DECODER(av_dict_set);
  HOPSIZE_FROM_DECODER(av_dict_set_int);
  HOPSIZE_FROM_DECODER(av_frame_alloc);
  HOPSIZE_FROM_DECODER(av_frame_free);
  HOPSIZE_FROM_DECODER(av_freep);
  HOPSIZE_FROM_DECODER(av_get_packed_sample_fmt);
  HOPSIZE_FROM_DECODER(av_log_set_level);
  HOPSIZE_FROM_DECODER(av_malloc);
  HOPSIZE_FROM_DECODER(av_match_ext);
  HOPSIZE_FROM_DECODER(av_match_list);
  HOPSIZE_FROM_DECODER(av_packet_alloc);
  HOPSIZE_FROM_DECODER(av_packet_free);
  HOPSIZE_FROM_DECODER(av_packet_unref);
  HOPSIZE_FROM_DECODER(av_parse_time);
  HOPSIZE_FROM_DECODER(av_probe_input_buffer2);
  HOPSIZE_FROM_DECODER(av_read_frame);
  HOPSIZE_FROM_DECODER(av_sample_fmt_is_planar);
  HOPSIZE_FROM_DECODER(av_strerror);
  HOPSIZE_FROM_DECODER(avcodec_alloc_context3);
  HOPSIZE_FROM_DECODER(avcodec_descriptor_get);
  HOPSIZE_FROM_DECODER(avcodec_find_decoder);
  HOPSIZE_FROM_DECODER(avcodec_free_context);
  HOPSIZE_FROM_DECODER(avcodec_get_name);
  HOPSIZE_FROM_DECODER(avcodec_open2);
  HOPSIZE_FROM_DECODER(avcodec_parameters_to_context);
  HOPSIZE_FROM_DECODER(avcodec_receive_frame);
  HOPSIZE_FROM_DECODER(avcodec_send_packet);
  HOPSIZE_FROM_DECODER(avformat_alloc_context);
  HOPSIZE_FROM_DECODER(avformat_close_input);
  HOPSIZE_FROM_DECODER(avformat_find_stream_info);
  HOPSIZE_FROM_DECODER(avformat_open_input);
  HOPSIZE_FROM_DECODER(avio_alloc_context);
  HOPSIZE_FROM_DECODER(avio_context_free);
  HOPSIZE_FROM_DECODER(avio_seek);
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
