# Files in and out. The core never includes this library, so it needs no decoder.
add_library(hopsize_io STATIC
  audio_reader.cpp container.cpp decoder.cpp demuxer.cpp input_file.cpp mixdown.cpp npy.cpp
  npy_signal.cpp ogg.cpp ogg_codecs.cpp output_file.cpp resampled_reader.cpp
  sndfile_handle.cpp sound_file.cpp timeline.cpp wav.cpp)
target_include_directories(hopsize_io SYSTEM PRIVATE ${FFMPEG_INCLUDE_DIRS} ${SNDFILE_INCLUDE_DIRS})
target_link_libraries(hopsize_io PUBLIC fmt::fmt hopsize_core)
if(HOPSIZE_BUNDLE OR WIN32 OR APPLE)
  target_compile_definitions(hopsize_io PRIVATE HOPSIZE_LINKS_DECODERS)
  target_link_libraries(hopsize_io PRIVATE ${FFMPEG_LDFLAGS} ${SNDFILE_LDFLAGS})
else()
  foreach(folder IN LISTS FFMPEG_LIBRARY_DIRS SNDFILE_LIBRARY_DIRS)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      target_link_options(hopsize_io INTERFACE LINKER:-rpath,${folder})
    endif()
  endforeach()
endif()
