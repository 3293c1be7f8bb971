#pragma once

// FFmpeg's headers, owners for its objects, and what differs between its versions.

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

struct FfmpegDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(AVIOContext* bytes) const {
    av_freep(&bytes->buffer);
    avio_context_free(&bytes);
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
  av_strerror(status, text.data(), text.size());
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
