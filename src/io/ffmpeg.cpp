#include "io/ffmpeg.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace hopsize::io {
namespace {

/// The major version is that of the headers, which fixes the layout of FFmpeg's structs.
void* open_library(const char* name, int major) {
#ifdef __APPLE__
  const std::string file = fmt::format("lib{}.{}.dylib", name, major);
#else
  const std::string file = fmt::format("lib{}.so.{}", name, major);
#endif
  void* library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr) {
    throw std::runtime_error(fmt::format("FFmpeg's libraries are needed: {}", dlerror()));
  }
  return library;
}

Ffmpeg load() {
  // libavcodec and libavutil come with these.
  const std::array libraries = {open_library("avformat", LIBAVFORMAT_VERSION_MAJOR),
                                open_library("swresample", LIBSWRESAMPLE_VERSION_MAJOR)};
  const auto find = [&](const char* name) {
    for (void* library : libraries) {
      if (void* function = dlsym(library, name)) {
        return function;
      }
    }
    throw std::runtime_error(fmt::format("FFmpeg's libraries lack {}", name));
  };
#define HOPSIZE_FIND(name) reinterpret_cast<decltype(Ffmpeg::name)>(find(#name)),
  return {HOPSIZE_FFMPEG_FUNCTIONS(HOPSIZE_FIND)};
#undef HOPSIZE_FIND
}

}  // namespace

const Ffmpeg& ffmpeg() {
  static const Ffmpeg functions = load();
  return functions;
}

}  // namespace hopsize::io
