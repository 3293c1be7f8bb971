#pragma once

// FFmpeg's functions, owners for its objects, and what differs between its versions.

#include <array>
#include <memory>
#include <new>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

namespace hopsize::io {

// clang-format off
#define HOPSIZE_FFMPEG_FUNCTIONS(X) \
  X(av_dict_free) X(av_dict_set) X(av_dict_set_int) X(av_frame_alloc) X(av_frame_free) \
  X(av_freep) X(av_get_packed_sample_fmt) X(av_log_set_level) X(av_malloc) X(av_match_ext) \
  X(av_match_list) X(av_opt_set) X(av_opt_set_from_string) X(av_opt_set_int) \
  X(av_opt_set_sample_fmt) X(av_packet_alloc) X(av_packet_free) X(av_packet_unref) \
  X(av_probe_input_buffer2) X(av_read_frame) X(av_rescale_rnd) X(av_sample_fmt_is_planar) \
  X(av_strerror) X(avcodec_alloc_context3) X(avcodec_descriptor_get) X(avcodec_find_decoder) \
  X(avcodec_free_context) X(avcodec_get_name) X(avcodec_open2) X(avcodec_parameters_to_context) \
  X(avcodec_receive_frame) X(avcodec_send_packet) X(avformat_alloc_context) \
  X(avformat_close_input) X(avformat_find_stream_info) X(avformat_open_input) \
  X(avio_alloc_context) X(avio_context_free) X(swr_alloc) X(swr_convert) X(swr_free) X(swr_init)
// clang-format on

struct Ffmpeg {
#define HOPSIZE_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  HOPSIZE_FFMPEG_FUNCTIONS(HOPSIZE_DECLARE)
#undef HOPSIZE_DECLARE
};

/// Loads FFmpeg on the first call. A distribution's build brings over a hundred libraries, which
/// take longer to load than a five-minute WAV takes to analyse.
const Ffmpeg& ffmpeg();

struct FfmpegDeleter {
  void operator()(AVCodecContext* codec) const { ffmpeg().avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { ffmpeg().avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { ffmpeg().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { ffmpeg().av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const { ffmpeg().swr_free(&resampler); }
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
inline constexpr std::array kMonoOptions = {"in_chlayout", "out_chlayout"};
#else
inline int channel_count(const AVFrame& frame) { return frame.channels; }
inline constexpr std::array kMonoOptions = {"in_channel_layout", "out_channel_layout"};
#endif

#if LIBAVFORMAT_VERSION_MAJOR >= 59
using InputFormat = const AVInputFormat;
#else
using InputFormat = AVInputFormat;
#endif

}  // namespace hopsize::io
