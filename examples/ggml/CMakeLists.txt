# A project of its own, against an installed hopsize and whisper.cpp, which brings ggml:
#   cmake -S examples/ggml -B build-ggml -DCMAKE_PREFIX_PATH="HOPSIZE;WHISPER" && cmake --build build-ggml
cmake_minimum_required(VERSION 3.22)
project(hopsize_ggml_examples LANGUAGES C CXX)

find_package(hopsize 0.1 REQUIRED)
find_package(ggml REQUIRED)
find_package(whisper REQUIRED)

add_executable(transcribe transcribe.cpp)
target_link_libraries(transcribe PRIVATE hopsize::hopsize whisper)

add_executable(vocoder_head vocoder_head.cpp)
target_link_libraries(vocoder_head PRIVATE hopsize::hopsize ggml::ggml-base ggml::ggml-cpu)
