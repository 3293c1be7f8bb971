# Files in and out. The core never includes this library, so it needs no FFmpeg.
add_library(hopsize_io STATIC
  audio_reader.cpp container.cpp demuxer.cpp input_file.cpp mixdown.cpp npy.cpp output_file.cpp output_folder.cpp
  resampler.cpp)
target_include_directories(hopsize_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hopsize_io PUBLIC fmt::fmt PRIVATE PkgConfig::FFMPEG Threads::Threads)
